create-entity = Loo objekt tüübiga "{ $type }"
create-entity-under = Loo objekt tüübiga "{ $type }" objekti "{ $parent }" alla
create-each = Loo objektid tüübiga { $type } (kokku { $count })
update-entity = Muuda objekti "{ $name }": { $values }
update-entities = Muuda kõiki objekte tüübiga "{ $type }", millel { $filter } (kokku { $count }): { $values }
update-each = Muuda parameetreid { $properties } objektidel { $names } (kokku { $count })
delete-each = Kustuta { $names } (kokku { $count })
delete-entity = Kustuta objekt "{ $name }" ({ $type })
delete-entity-referrers = Objekte, mis kaotavad viite sellele: { $count }
delete-entity-children = Alamobjekte, mis kaotavad selle ülemobjektina: { $count }
delete-person = See, mille ainus omanik ta on, läheb sulle
delete-property = Eemalda objektilt "{ $name }" parameetri { $property } väärtus "{ $value }"
move-entity = Tõsta objekt "{ $name }" objekti "{ $parent }" alla
set-access = Muuda objekti "{ $name }" õigusi: { $changes }
type-access = { $role ->
    [viewer] { $name } saab lugeda kõiki objekte tüübiga "{ $type }", nii praeguseid kui ka tulevasi
    [editor] { $name } saab lugeda, lisada ja muuta kõiki objekte tüübiga "{ $type }", nii praeguseid kui ka tulevasi
    [owner] { $name } saab lugeda, lisada, muuta ja kustutada kõiki objekte tüübiga "{ $type }", muuta seda tüüpi ja anda selle rolle
   *[none] { $name } kaotab oma rolli tüübil "{ $type }". Üksikute objektide õigused jäävad alles
}
type-access-own = Need, mille omanik sa oled ({ $count }), jagatakse kõigiga, kel on selle tüübi roll
type-access-others = Neid, mille omanik sa ei ole ({ $count }), see ei jaga
type-access-first = Edaspidi saavad neid lisada ainult muutjad ning administraatorid näevad kõike, mida rollid hõlmavad
rename-property = Nimeta tüübi "{ $type }" parameeter "{ $property }" ümber: "{ $name }". Kaasa lähevad väärtused: { $count }
rename-type = Nimeta objektitüüp "{ $type }" ümber: "{ $name }"
remove-property = Eemalda tüübilt "{ $type }" parameeter "{ $property }". Kustub väärtusi: { $count }, objektidelt: { $entities }
add-condition = Nõua igalt tüübi "{ $type }" objektilt: { $condition }
remove-condition = Ära enam nõua tüübi "{ $type }" objektidelt: { $condition }
change-property = Muuda tüübi "{ $type }" parameetrit "{ $property }": { $changes }
change-property-empty = Objekte, millel selle väärtus veel puudub: { $count }
merge-entities = Liida { $duplicates } objektiga "{ $name }", mis jääb alles
merge-entities-administrator = "{ $name }" saab administraatoriks
merge-entities-conflicts = Need väärtused on selle omadega vastuolus ja lähevad kaotsi: { $values }
merge-entities-rights = Nende rollid, õigused ja omand lähevad üle isikule "{ $name }". Nende paroolid, võtmed ja agendid lakkavad töötamast
create-entity-type = Loo objektitüüp "{ $name }"
add-property = Lisa { $kind ->
    [number] numbri
    [boolean] tõeväärtus
    [reference] viite
    [date] kuupäeva
    [datetime] aja
    [file] faili
    [counter] loenduri
    [formula] valemi
   *[text] teksti
    }parameeter "{ $name }"{ $formula } objektitüübile "{ $type }"
install-plugin = Paigalda plugin "{ $name }", versioon { $version }
upgrade-plugin = Uuenda plugin "{ $name }" versioonilt { $from } versioonile { $version }
uninstall-plugin = Eemalda plugin "{ $name }". Selle andmed jäävad alles ega ole enam kaitstud
configure-plugin = Muuda plugina "{ $name }" seadeid: { $settings }
