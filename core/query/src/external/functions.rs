//! The functions that a statement may call. Each computes from its arguments and the clock, and does nothing else.
//!
//! A name that is not the database's own would call one that a user has defined, so each dialect has its list.

use crate::dialect::Dialect;

const EVERYWHERE: &str = "abs acos asin atan atan2 avg ceil ceiling coalesce concat concat_ws cos count cume_dist \
    current_date current_time current_timestamp date degrees dense_rank exp first_value floor lag last_value lead length \
    ln log log10 lower ltrim max min mod nth_value ntile nullif octet_length percent_rank pi pow power radians rank \
    replace round row_number rtrim sign sin sqrt substr substring sum tan time trim upper";

const POSTGRES: &str = "age array array_agg array_append array_cat array_length array_lower array_position \
    array_positions array_remove array_to_json array_to_string array_upper ascii bit_and bit_length bit_or bool_and \
    bool_or btrim cardinality cbrt char_length character_length chr corr covar_pop covar_samp date_bin date_part \
    date_trunc daterange decode div encode every format gcd generate_series greatest grouping initcap int4range int8range \
    isempty isfinite json_agg json_array_elements json_array_elements_text json_array_length json_build_array \
    json_build_object json_each json_each_text json_extract_path json_extract_path_text json_object_agg json_object_keys \
    json_typeof jsonb_agg jsonb_array_elements jsonb_array_elements_text jsonb_array_length jsonb_build_array \
    jsonb_build_object jsonb_each jsonb_each_text jsonb_extract_path jsonb_extract_path_text jsonb_object_agg \
    jsonb_object_keys jsonb_path_exists jsonb_path_query jsonb_path_query_array jsonb_path_query_first jsonb_pretty \
    jsonb_typeof justify_days justify_hours justify_interval lcm least left localtime localtimestamp lpad make_date \
    make_interval make_time make_timestamp make_timestamptz md5 mode now num_nonnulls num_nulls numrange percentile_cont \
    percentile_disc plainto_tsquery random regexp_count regexp_like regexp_match regexp_matches regexp_replace \
    regexp_split_to_array regexp_split_to_table regexp_substr regr_intercept regr_r2 regr_slope reverse right row \
    row_to_json rpad scale split_part starts_with stddev stddev_pop stddev_samp string_agg string_to_array strpos \
    timezone to_char to_date to_hex to_json to_jsonb to_number to_timestamp to_tsquery to_tsvector translate trim_scale \
    trunc ts_rank tsrange tstzrange unnest var_pop var_samp variance websearch_to_tsquery width_bucket";

const MYSQL: &str = "adddate addtime any_value ascii bin bin_to_uuid bit_and bit_count bit_length bit_or bit_xor \
    char_length character_length conv convert_tz curdate curtime date_add date_format date_sub datediff day dayname \
    dayofmonth dayofweek dayofyear elt field find_in_set format from_days from_unixtime greatest group_concat grouping \
    hex hour if ifnull instr isnull json_array json_arrayagg json_contains json_contains_path json_extract json_keys \
    json_length json_object json_objectagg json_overlaps json_quote json_type json_unquote json_valid json_value last_day lcase \
    least left localtime localtimestamp locate log2 lpad makedate maketime md5 microsecond mid minute month monthname now \
    period_add period_diff quarter rand regexp_instr regexp_like regexp_replace regexp_substr reverse right rpad \
    sec_to_time second std stddev stddev_pop stddev_samp str_to_date strcmp subdate substring_index subtime time_format \
    time_to_sec timediff timestamp timestampadd timestampdiff to_days to_seconds truncate ucase unhex unix_timestamp \
    utc_date utc_time utc_timestamp uuid_to_bin var_pop var_samp variance week weekday weekofyear year yearweek";

const SQLITE: &str = "char datetime format glob group_concat hex ifnull iif instr json json_array json_array_length \
    json_each json_extract json_group_array json_group_object json_object json_quote json_tree json_type json_valid \
    julianday like log2 printf quote random strftime string_agg timediff total trunc typeof unicode unixepoch";

/// The first words of the types that a value may be cast to. Another could be a table's, or look a name up.
const TYPES: &str = "bigint binary bit blob bool boolean bytea char character date datetime dec decimal double float \
    float4 float8 inet int int2 int4 int8 integer interval json jsonb money numeric real signed smallint text time \
    timestamp timestamptz timetz tsquery tsvector unsigned uuid varchar year";

pub(super) fn is_harmless(dialect: Dialect, name: &str) -> bool {
    let own = match dialect {
        Dialect::Sqlite => SQLITE,
        Dialect::Postgres => POSTGRES,
        Dialect::MySql => MYSQL,
    };
    EVERYWHERE.split_whitespace().chain(own.split_whitespace()).any(|known| known == name)
}

pub(super) fn is_plain_type(written: &str) -> bool {
    let mut words = written.split(|c: char| !c.is_alphanumeric() && c != '_' && c != '.');
    words.next().is_some_and(|first| TYPES.split_whitespace().any(|known| known.eq_ignore_ascii_case(first)))
}
