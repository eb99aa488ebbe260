create-entity = { $type } anlegen
create-entity-under = { $type } unter "{ $parent }" anlegen
create-each = Einträge vom Typ { $type } anlegen (insgesamt { $count })
update-entity = "{ $name }" ändern: { $values }
update-entities = Alle Einträge von { $type } mit { $filter } ändern (insgesamt { $count }): { $values }
update-each = { $properties } von { $names } ändern (insgesamt { $count })
delete-each = { $names } löschen (insgesamt { $count })
delete-entity = { $type } "{ $name }" löschen
delete-entity-referrers = Einträge, die einen Verweis darauf verlieren: { $count }
delete-entity-children = Untergeordnete Einträge, die ihn verlieren: { $count }
delete-person = Was nur dieser Person gehört, geht an dich
delete-property = { $property } "{ $value }" von "{ $name }" entfernen
move-entity = "{ $name }" unter "{ $parent }" verschieben
set-access = Zugriff auf "{ $name }" ändern: { $changes }
type-access = { $role ->
    [viewer] { $name } darf alle Einträge vom Typ "{ $type }" lesen, auch künftige
    [editor] { $name } darf alle Einträge vom Typ "{ $type }" lesen, anlegen und ändern, auch künftige
    [owner] { $name } darf alle Einträge vom Typ "{ $type }" lesen, anlegen, ändern und löschen, den Typ ändern und Rollen dafür vergeben
   *[none] { $name } verliert die Rolle für den Typ "{ $type }". Rechte an einzelnen Einträgen bleiben
}
type-access-own = Die, die dir gehören ({ $count }), werden mit allen geteilt, die eine Rolle dafür haben
type-access-others = Die, die dir nicht gehören ({ $count }), werden dadurch nicht geteilt
type-access-first = Ab jetzt können nur Bearbeiter welche anlegen, und Administratoren sehen alles, wofür die Rollen gelten
rename-property = Die Eigenschaft "{ $property }" von "{ $type }" in "{ $name }" umbenennen. Werte, die folgen: { $count }
rename-type = Den Typ "{ $type }" in "{ $name }" umbenennen
remove-property = Die Eigenschaft "{ $property }" aus "{ $type }" entfernen. Werte, die wegfallen: { $count }, in Einträgen: { $entities }
add-condition = Von jedem Eintrag des Typs "{ $type }" verlangen: { $condition }
remove-condition = Von Einträgen des Typs "{ $type }" nicht mehr verlangen: { $condition }
change-property = Die Eigenschaft "{ $property }" von "{ $type }" ändern: { $changes }
change-property-empty = Einträge, die noch keinen Wert dafür haben: { $count }
merge-entities = { $duplicates } mit "{ $name }" zusammenführen, das bleibt
merge-entities-administrator = "{ $name }" wird Administrator
merge-entities-conflicts = Diese Werte widersprechen den eigenen und gehen verloren: { $values }
merge-entities-rights = Ihre Rollen, Rechte und ihr Eigentum gehen an "{ $name }" über. Ihre Passwörter, Schlüssel und Agenten funktionieren nicht mehr
create-entity-type = Typ "{ $name }" anlegen
add-property = Eigenschaft "{ $name }"{ $formula } ({ $kind ->
    [number] Zahl
    [boolean] Ja/Nein
    [reference] Verweis
    [date] Datum
    [datetime] Zeitpunkt
    [file] Datei
    [counter] Zähler
    [formula] Formel
   *[text] Text
    }) zum Typ "{ $type }" hinzufügen
install-plugin = Plugin "{ $name }" in Version { $version } installieren
upgrade-plugin = Plugin "{ $name }" von Version { $from } auf { $version } aktualisieren
uninstall-plugin = Plugin "{ $name }" entfernen. Seine Daten bleiben und sind nicht mehr geschützt
configure-plugin = Einstellungen des Plugins "{ $name }" ändern: { $settings }
