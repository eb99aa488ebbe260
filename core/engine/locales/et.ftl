### Model-translated from en.ftl. No native speaker has checked it.

## A proposal

propose = Teen sellise ettepaneku:
not-applied = Midagi ei muudeta enne, kui sa kinnitad.
bulk-reach = See hõlmab { $count } objekti: { $rows }.
waiting-dropped = Enam ei paku: { $change }
how-to-confirm = Kirjutatud tekst muudatust ei kinnita. Kinnita või keeldu ettepaneku nuppudega. Selle sõnumiga ma midagi ei teinud.
how-to-undo = Kasuta ettepaneku nuppe: ootel ettepanekust saab keelduda ja rakendatu saab tagasi võtta. Terminalis kirjuta /undo.
noted = Selge. Mida soovid järgmiseks?
help = Ma ei teinud ühtki ettepanekut. Oskan vastata küsimustele sinu andmete kohta ({ $types }) ning pakkuda objektide, parameetrite ja objektitüüpide muudatusi.
too-long = See on mudeli jaoks liiga pikk. Palun lühenda seda või küsi osade kaupa.

## What was not done, and why

no-answer = Mul ei ole usaldusväärset vastust: { $cause }. Proovi teiste sõnadega või osade kaupa.
no-change = Üks muudatus jäi pakkumata: { $cause }.
cause-invalid = ma ei osanud koostada sinu tabelitele sobivat päringut
cause-no-table = tabelit { $name } ei ole
cause-no-column = veergu { $name } ei ole
cause-no-join = pole selge, kuidas { $one } ja { $other } on seotud
cause-no-value = väärtust "{ $text }" ei ole veerus { $column }
cause-not-allowed = "{ $text }" ei ole lubatud väärtuste hulgas: { $values }
cause-repeated = päring loeks veergu { $column } mitu korda
cause-contradiction = ma ei osanud veeru { $column } väärtusi ühendada
cause-unused = ma ei saanud aru, mida { $thing } tähendab
cause-exists = "{ $name }" on juba olemas
cause-unsure-deletion = ma pole kindel, et soovid kustutada: { $names }
cause-unsure-rows = ma ei saanud aru, milliseid objekte tüübiga { $table } sa mõtled
cause-one-of-many = sa nimetasid "{ $name }", aga see kehtiks kõigile sama tüüpi objektidele
cause-no-rows = midagi ei vasta tingimusele ({ $rows })
cause-too-many = see hõlmaks üle { $limit } objekti; kitsenda seda
cause-unwritable = parameetrit { $property } ei saa muuta, sest see on arvutatud või kirjutuskaitstud
cause-formula = ma ei osanud koostada parameetri { $property } valemit
cause-unsupported = ma ei saa objektitüüpi kustutada, ümber nimetada ega selle parameetreid nii muuta
cause-not-offered = sellist tööd selles vestluses ei pakuta
refused = Seda ma pakkuda ei saa. { $cause }.
unchanged = Midagi pole vaja muuta, sest see on juba nii: { $names }.
exists-instead = "{ $name }" on juba olemas, seega muudetakse seda ja uut ei lisata.
left-alone = Jätsin parameetri { $property } muutmata, sest ei leidnud sõnumist selle väärtust.
not-computed = Jätsin parameetri { $property } muutmata seal, kus arvutamiseks vajalik väärtus puudub.
unchecked = See ei sõltu parameetrist { $property }.
unused = Selle osaga sinu sõnumist ma midagi ei teinud: { $things }.
substituted = Väärtust "{ $typed }" ei ole, nii et kasutasin: "{ $stored }".

## Questions to the person

ask-which = Millist sa mõtled: { $choices }?
ask-merge = Millised kaks tuleb ühendada ja kumb neist jääb alles? Kirjuta nimed välja.
ask-value = Mis peaks olema { $property }?
ask-reading = Kas { $typed } tähendab { $one } või { $other }?
ask-day = Kuupäeva { $typed } ei ole olemas. Millist päeva sa mõtled?

## An answer

found = Leidsin { $count }:
found-none = Ma ei leidnud ühtki.
found-more = … ja veel { $count }
no-value = väärtus puudub
tie = Need jagavad esikohta.
source-read-only = Seda andmeallikat ma muuta ei saa. See on siin ainult lugemiseks, nii et saan vaid küsimustele vastata.
source-help = Oskan vastata küsimustele selle andmeallika kohta ({ $tables }).
source-tables = Tabelid on: { $names }.
source-columns = Tabeli { $name } veerud:
types = Objektitüübid on: { $names }.
properties = Objektitüübi { $name } parameetrid:
mandatory = kohustuslik

## How an answer was got

how = Kuidas ma selle sain: { $way }.
how-saved = salvestatud näite "{ $question }" järgi
how-from = tabelist
how-no-table = ilma tabelita
how-with = ja
how-except = välja arvatud
how-intersect = mis on ka
how-union = koos
how-where = kus
how-groups = rühmitatuna:
how-having = ainult kui
how-order = järjestus:
how-ascending = kasvavalt
how-descending = kahanevalt
how-offset = vahele jäetud
how-limit = esimesed
how-and = ja
how-or = või
how-not = mitte
how-is = on
how-is-not = ei ole
how-like = nagu
how-below = alla
how-above = üle
how-at-most = kuni
how-at-least = vähemalt
how-among = üks neist:
how-within = vahemikus
how-exists = leidub rida
how-exists-not = ei leidu rida
how-empty = tühi
how-rows = read
how-distinct = erinevad
how-if = kui
how-otherwise = muidu
how-over = üle
how-count = arv:
how-sum = summa:
how-average = keskmine
how-lowest = vähim
how-highest = suurim
how-today = täna
how-year = aasta:
how-month = kuu:
how-day = päev:

## Requests that a model is shown as examples, with a database's labels

example-define = Igale objektile tüübiga { $table } oleks vaja veel üht välja: kommentaar
example-count = Mitu objekti tüübiga { $table } on?
example-delete = Kustuta { $table } Beta
example-define-date = Lisa tüübile { $table } lõppkuupäeva väli
example-create = Lisa uus { $table } Alpha, { $property } 8
example-ask = Millistel objektidel tüübiga { $table } on { $property } üle 5?
example-update = Alpha { $property } on nüüd 12

## Native mode

result = Siin on tulemus.
cut-short = … (katkes)
no-query = Ma ei saanud selle jaoks päringut koostada. { $cause }
gave-up = Ma ei saanud sellega hakkama ja midagi ei ole muudetud. Palun proovi teiste sõnadega.
unfinished = Ma ei jõudnud lõpuni, nii et see ettepanek võib katta vaid osa sinu soovist.
nothing-changed = See vastus ei muuda midagi.
unfounded = Need väärtused ei ole sinu sõnumist ega andmetest, palun kontrolli neid: { $things }.

## What a turn is busy with

stage-waiting = Ootan mudelit…
stage-understanding = Loen sinu sõnumit…
stage-retrieving = Otsin nimesid ja väärtusi…
stage-writing = Koostan lauset…
stage-checking = Kontrollin lauset…
stage-correcting = Parandan lauset…
stage-thinking = Mõtlen…
stage-reading = Loen sinu andmeid…
stage-previewing = Koostan muudatuse eelvaadet…

## The built-in operations

create-entity = Loo objekt tüübiga "{ $type }"
create-entity-under = Loo objekt tüübiga "{ $type }" objekti "{ $parent }" alla
update-entity = Muuda objekti "{ $name }": { $values }
update-entities = Muuda kõiki objekte tüübiga "{ $type }", millel { $filter } (kokku { $count }): { $values }
update-each = Muuda parameetreid { $properties } objektidel { $names } (kokku { $count })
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
change-property = Muuda tüübi "{ $type }" parameetrit "{ $property }": { $changes }
change-property-empty = Objekte, millel selle väärtus veel puudub: { $count }
merge-entities = Liida { $duplicates } objektiga "{ $name }", mis jääb alles
merge-entities-conflicts = Need väärtused on selle omadega vastuolus ja lähevad kaotsi: { $values }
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

## The tools for administrators

log = Logis on { $count } sellist kirjet.
report-requests = { $days }: { $total } päringut, neist ebaõnnestus { $failed }.
report-use = Küsimuse mediaanaeg oli { $median } ms. Tokeneid: { $tokens }, sel kuul { $month }.
report-proposals = Ettepanekuid: tehtud { $proposed }, kinnitatud { $confirmed }, tagasi lükatud { $rejected }, tagasi võetud { $undone }.
apis = Avaldatud API-d: { $count }.
api-change = Pakun seda muudatust API-le { $path }.

## Dates

day = { $day }. { $month ->
    [jan] jaanuar
    [feb] veebruar
    [mar] märts
    [apr] aprill
    [may] mai
    [jun] juuni
    [jul] juuli
    [aug] august
    [sep] september
    [oct] oktoober
    [nov] november
   *[dec] detsember
    } { $year }
