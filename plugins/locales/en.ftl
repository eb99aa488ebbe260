create-entity = Create { $type }
create-entity-under = Create { $type } under "{ $parent }"
create-each = Create { $type } entities ({ $count } in all)
update-entity = Update "{ $name }": { $values }
update-entities = Update every { $type } with { $filter } ({ $count } in all): { $values }
update-each = Update { $properties } of { $names } ({ $count } in all)
delete-each = Delete { $names } ({ $count } in all)
delete-entity = Delete { $type } "{ $name }"
delete-entity-referrers = Entities that lose a reference to it: { $count }
delete-entity-children = Children that lose it as their parent: { $count }
delete-person = What only they own becomes yours
delete-property = Remove { $property } "{ $value }" from "{ $name }"
move-entity = Move "{ $name }" under "{ $parent }"
set-access = Change access to "{ $name }": { $changes }
type-access = { $role ->
    [viewer] Let { $name } read every "{ $type }", today and later
    [editor] Let { $name } read, add and change every "{ $type }", today and later
    [owner] Let { $name } read, add, change and delete every "{ $type }", change that type, and give roles on it
   *[none] Take away the role of { $name } on "{ $type }". Rights on single entities stay
}
type-access-own = Those that you own ({ $count }) are shared with everybody who has a role on it
type-access-others = Those that you do not own ({ $count }) are not shared by this
type-access-first = From now on only its editors can add one, and administrators see all that the roles cover
rename-property = Rename the property "{ $property }" of "{ $type }" to "{ $name }". Values that follow: { $count }
rename-type = Rename the entity type "{ $type }" to "{ $name }"
remove-property = Remove the property "{ $property }" from "{ $type }". Values that go: { $count }, on entities: { $entities }
add-condition = Require of every "{ $type }": { $condition }
remove-condition = No longer require of every "{ $type }": { $condition }
change-property = Change the property "{ $property }" of "{ $type }": { $changes }
change-property-empty = Entities that have no value for it yet: { $count }
merge-entities = Merge { $duplicates } into "{ $name }", which stays
merge-entities-administrator = "{ $name }" becomes an administrator
merge-entities-conflicts = These values conflict with its own, and are lost: { $values }
merge-entities-rights = Their roles, rights and ownership pass to "{ $name }". Their passwords, keys and agents stop working
create-entity-type = Create entity type "{ $name }"
add-property = Add { $kind } property "{ $name }"{ $formula } to entity type "{ $type }"
install-plugin = Install the plugin "{ $name }", version { $version }
upgrade-plugin = Upgrade the plugin "{ $name }" from version { $from } to { $version }
uninstall-plugin = Uninstall the plugin "{ $name }". Its data stays, and is no longer guarded
configure-plugin = Change the settings of the plugin "{ $name }": { $settings }
