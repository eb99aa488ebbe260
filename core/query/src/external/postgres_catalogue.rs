//! What PostgreSQL's catalogue is asked.

use super::guard::Fields;
use crate::dialect::Dialect;

pub(super) const COLUMNS: &str = r"
    WITH t AS MATERIALIZED (
        SELECT c.oid, n.nspname, c.relname, pg_table_is_visible(c.oid) AS is_visible, k.conkey,
            has_table_privilege(c.oid, 'SELECT') AS is_granted,
            (SELECT description FROM pg_description WHERE (objoid, classoid, objsubid) = (c.oid, 'pg_class'::regclass, 0))
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        LEFT JOIN pg_constraint k ON k.conrelid = c.oid AND k.contype = 'p'
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND NOT c.relispartition AND c.relname NOT LIKE 'pg\_%'
            AND n.nspname NOT LIKE 'pg\_%' AND n.nspname <> 'information_schema' AND has_schema_privilege(n.oid, 'USAGE'))
    SELECT t.nspname, t.relname, t.is_visible, t.description, a.attname,
        format_type(coalesce(nullif(y.typbasetype, 0), y.oid), NULL),
        (SELECT description FROM pg_description WHERE (objoid, classoid, objsubid) = (t.oid, 'pg_class'::regclass, a.attnum)),
        a.attnum = ANY (t.conkey),
        CASE y.typtype WHEN 'e' THEN (SELECT json_agg(enumlabel ORDER BY enumsortorder) FROM pg_enum WHERE enumtypid = y.oid) END
    FROM t JOIN pg_attribute a ON a.attrelid = t.oid AND a.attnum > 0 AND NOT a.attisdropped JOIN pg_type y ON y.oid = a.atttypid
    WHERE t.is_granted OR has_column_privilege(t.oid, a.attnum, 'SELECT') ORDER BY t.nspname, t.relname, a.attnum";

pub(super) const FOREIGN_KEYS: &str = "
    SELECT own.names[1], own.names[2], own.names[3], target.names[1], target.names[2], target.names[3]
    FROM pg_constraint k,
        pg_identify_object_as_address('pg_class'::regclass, k.conrelid, k.conkey[1]) own(type, names),
        pg_identify_object_as_address('pg_class'::regclass, k.confrelid, k.confkey[1]) target(type, names)
    WHERE k.contype = 'f' AND cardinality(k.conkey) = 1 AND k.conparentid = 0";

/// The recorded dependencies are exact, and unlike a view's text they are read without waiting for a lock on it. They
/// lack three things: a whole row as a value, the body of most functions, and a query that is passed as a text.
pub(super) const LINEAGE: &str = r"
    WITH t AS MATERIALIZED (
        SELECT c.oid, CASE WHEN pg_table_is_visible(c.oid) THEN c.relname::text ELSE n.nspname || '.' || c.relname END AS name
        FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
        WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema')),
    f AS MATERIALIZED (
        SELECT p.oid, p.proname || '()' AS name, p.prosrc, to_jsonb(p) ->> 'prosqlbody' AS tree
        FROM pg_proc p JOIN pg_namespace n ON n.oid = p.pronamespace JOIN pg_language l ON l.oid = p.prolang
        WHERE n.nspname NOT IN ('pg_catalog', 'information_schema') AND l.lanname NOT IN ('c', 'internal')
            AND p.prorettype <> 'trigger'::regtype
            AND NOT EXISTS (SELECT FROM pg_depend WHERE (classid, objid, deptype) = ('pg_proc'::regclass, p.oid, 'e'))),
    v AS MATERIALIZED (
        SELECT t.oid, t.name, r.oid AS rule, r.ev_action::text AS tree
        FROM t JOIN pg_rewrite r ON r.ev_class = t.oid AND r.ev_type = '1'),
    d AS MATERIALIZED (
        SELECT own.name, own.has_whole_row, d.refclassid, d.refobjid, d.refobjsubid
        FROM (SELECT name, 'pg_rewrite'::regclass, rule, strpos(tree, ':varattno 0 ') > 0 FROM v
            UNION ALL SELECT name, 'pg_proc'::regclass, oid, strpos(tree, ':varattno 0 ') > 0 FROM f
        ) own(name, class, id, has_whole_row) JOIN pg_depend d ON d.classid = own.class AND d.objid = own.id)
    SELECT 'reads', d.name, NULL, t.name, a.attname::text
    FROM d JOIN t ON d.refclassid = 'pg_class'::regclass AND t.oid = d.refobjid AND t.name <> d.name
    LEFT JOIN pg_attribute a ON a.attrelid = t.oid AND (a.attnum = d.refobjsubid OR d.has_whole_row AND a.attnum > 0)
    UNION SELECT 'reads', d.name, NULL, f.name, NULL FROM d JOIN f ON d.refclassid = 'pg_proc'::regclass AND f.oid = d.refobjid
    UNION ALL SELECT 'text', name, NULL, prosrc, NULL FROM f WHERE EXISTS (SELECT FROM d WHERE refclassid = 'pg_proc'::regclass)
    UNION ALL SELECT 'text', name, NULL, pg_get_viewdef(oid), NULL FROM v WHERE tree ~ (
        SELECT ':funcid (' || string_agg(oid::text, '|') || ') ' FROM pg_proc
        WHERE proname ~ '^(connectby|crosstab|dblink|query_to_xml|table_to_xml|ts_stat)')
    UNION ALL SELECT 'inherits', child.name, NULL, parent.name, NULL
    FROM pg_inherits JOIN t child ON child.oid = inhrelid JOIN t parent ON parent.oid = inhparent
    UNION ALL SELECT 'reads', t.name, own.attname::text, t.name, a.attname::text
    FROM pg_attrdef e JOIN t ON t.oid = e.adrelid
    JOIN pg_attribute own ON (own.attrelid, own.attnum) = (e.adrelid, e.adnum) AND own.attgenerated <> ''
    JOIN pg_attribute a ON a.attrelid = t.oid AND strpos(e.adbin::text, ':varattno ' || a.attnum || ' ') > 0";

pub(super) const CAN_WRITE: &str = "
    SELECT EXISTS (SELECT FROM pg_roles r WHERE pg_has_role(r.oid, 'MEMBER') AND (
        has_database_privilege(r.oid, current_database(), 'CREATE') OR EXISTS (
            SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
            WHERE c.relkind IN ('r', 'p', 'v', 'f') AND n.nspname NOT IN ('pg_catalog', 'information_schema') AND (
                has_any_column_privilege(r.oid, c.oid, 'INSERT, UPDATE')
                OR has_table_privilege(r.oid, c.oid, 'DELETE, TRUNCATE')))))";

/// A statement that finds those of the fields that could be a call or a cast.
pub(super) fn calls_among(fields: &Fields) -> String {
    let [of_rows, of_values] = [&fields.of_rows, &fields.of_values]
        .map(|names| names.iter().map(|name| Dialect::Postgres.literal(name) + ", ").collect::<String>() + "NULL");
    format!(
        "SELECT proname FROM pg_proc JOIN pg_type t ON t.oid = proargtypes[0] WHERE pronargs - pronargdefaults <= 1
             AND (proname IN ({of_values}) OR proname IN ({of_rows}) AND typtype IN ('c', 'p', 'd'))
         UNION SELECT typname FROM pg_type WHERE typname IN ({of_values}) AND typrelid = 0"
    )
}
