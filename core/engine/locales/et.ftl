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

## The console. It reads each of these as one line, with plain values.

ui-a-number-has-at = Arvus on kuni 15 numbrit.
ui-a-plugin-failed = Plugin ebaõnnestus
ui-a-published-api-is = Avaldatud API on salvestatud päring, mida programmid saavad kutsuda.
ui-a-right-was-missing = Õigus puudus
ui-a-small-machine-can = Väikesel masinal võib kuluda minut. Võid lehelt lahkuda.
ui-a-viewer-reads-every = Vaataja loeb tüübi kõiki objekte. Muutja ka lisab ja muudab neid. Omanik ka kustutab neid, muudab tüüpi ja annab rolle. Roll lisandub üksikute objektide õigustele, näiteks nende, mille inimene on ise loonud.
ui-access = Ligipääs
ui-add = Lisa
ui-add-a-comment-field = Lisa parameeter "kommentaar": { $things }
ui-add-a-language = Lisa keel
ui-add-a-postgresql-or = Lisa PostgreSQL-i või MySQL-i andmebaas, et sellelt saaks küsida. Seda ei muudeta kunagi.
ui-add-a-source = Lisa andmeallikas
ui-add-a-value = Lisa väärtus
ui-add-the-filter = Lisa filter
ui-add-under-it = Lisa selle alla
ui-administration = Haldus
ui-administrator = Administraator
ui-administrators = Administraatorid
ui-administrators-manage-all-people = Administraatorid haldavad kõiki inimesi, saavad lähtestada igaühe parooli ja näevad kõiki tüüpe, millel on rollid.
ui-after = Pärast
ui-after-the-file = faili järgi
ui-agent-source = Agent { $source }
ui-agents = Agendid
ui-agents-and-apps = Agendid ja rakendused
ui-all = Kõik
ui-all-its-values = Kõik väärtused
ui-all-or-nothing = Kõik või mitte midagi
ui-allowed = Lubatud
ui-an-administrator-has-locked = Administraator on sinu ligipääsu sulgenud.
ui-an-agent-is-an = Agent on tehisaru klient, mis kasutab seda andmebaasi MCP kaudu.
ui-an-app-is-a = Rakendus on programm, mis tohib kutsuda ainult talle lubatud API-sid.
ui-answer-the-questions-below = Vasta esmalt allolevatele küsimustele.
ui-api-development = API arendus
ui-api-key-or-token = API-võti või token
ui-app-source = Rakendus { $source }
ui-applied = Tehtud
ui-apply = Rakenda
ui-apply-again-to-finish = Lõpetamiseks rakenda uuesti
ui-apps = Rakendused
ui-apps-with-their-key = Rakendused oma võtmega
ui-ask-about-your-data = Küsi oma andmete kohta või soovi muudatust
ui-ask-again-for-a = Küsi uut ettepanekut.
ui-ask-or-describe-a = Küsi või kirjelda muudatust
ui-ask-something-in-the = Küsi midagi vestluses ja kinnita vastus. Siis on see siin alati värskete arvudega.
ui-ask-the-operator-to = Palu halduril limiiti tõsta.
ui-automatic = (automaatne)
ui-before = Enne
ui-call = Päring
ui-call-log = Logi
ui-calls-in-a-minute = Päringuid minutis
ui-cancel = Loobu
ui-change = Muuda
ui-change-applied = Muudatus tehtud
ui-change-the-selected-count = Muuda valituid ({ $count })
ui-change-the-url = Muuda URL-i
ui-changed = muudetud
ui-changes = Muudatused
ui-chart-of-subject = Diagramm: { $subject }
ui-check-and-save = Kontrolli ja salvesta
ui-check-that-it-is = Kontrolli, et see töötab, ja proovi uuesti.
ui-check-the-file = Kontrolli faili
ui-checking = Kontrollin
ui-choose-one-from-the = Vali loendist.
ui-claude-code-mcp-json = Claude Code (.mcp.json) ja Cursor (mcp.json)
ui-close = Sulge
ui-code = Kood
ui-column = Veerg
ui-columns = Veerud
ui-columns-that-can-be = Loetavad veerud
ui-condition = Tingimus
ui-confirmed-confirmed-rejected-discarded = { $confirmed } kinnitatud, { $rejected } loobutud, { $undone } tagasi võetud
ui-connect = Ühenda
ui-contains = sisaldab
ui-continue-with-openid = Jätka teenusega { $openid }
ui-conversation = Vestlus
ui-conversations = Vestlused
ui-copied = Kopeeritud
ui-copy = Kopeeri
ui-copy-this-key-now = Kopeeri võti kohe. Seda enam ei näidata.
ui-count = Arv
ui-created = loodud
ui-credential = Võti
ui-csv-xlsx-or-sqlite = CSV-, XLSX- või SQLite'i fail
ui-dark = Tume
ui-data = Andmed
ui-data-editing = Andmete muutmine
ui-data-questions = Andmeküsimused
ui-database = Andmebaas
ui-day-month-year = päev, kuu, aasta
ui-definitions = Parameetrid
ui-delete = Kustuta
ui-delete-this-conversation-applied = Kas kustutada see vestlus? Tehtud muudatused jäävad.
ui-demote = Alanda
ui-description = Kirjeldus
ui-did-you-mean-similar = Kas mõtlesid „{ $similar }“?
ui-disable = Sulge
ui-disabled = Suletud
ui-disabled-words = suletud
ui-discard = Loobu
ui-discarded = Loobutud
ui-download-all-rows-as = Laadi alla kõik read praeguse seisuga
ui-download-csv = Laadi CSV alla
ui-download-the-refused-rows = Laadi keeldutud read alla
ui-e-mail = E-post
ui-e-mail-or-name = E-post või nimi
ui-edit = Muuda
ui-edit-label = Muuda: { $label }
ui-edit-the-entry = Muuda kirjet
ui-editor = muutja
ui-enable = Ava
ui-encoding-of-a-csv = CSV-faili kodeering
ui-entity = Objekt
ui-every-member = Kõik liikmed
ui-example = Näide
ui-execution = Rakendamine
ui-expander = laiendaja
ui-expired-ask-again-if = Aegunud. Küsi uuesti, kui seda veel soovid
ui-export-csv = Ekspordi CSV
ui-export-xlsx = Ekspordi XLSX
ui-failed = Ebaõnnestus
ui-failures = Tõrked
ui-file = Fail
ui-filter = Filter
ui-for-the-type = tüübile
ui-from = Alates
ui-from-an-address-that = Lubamata aadressilt
ui-general = Üldine
ui-give-this-role = Kas anda see roll?
ui-given-on-this-entity = Antud sellel objektil
ui-go-back = Mine tagasi
ui-go-on = Edasi
ui-header = Päis
ui-header-row = Päise rida
ui-hidden-from-them-whatever = Tema eest peidetud, muudest õigustest hoolimata
ui-hidden-or-deleted = (peidetud või kustutatud)
ui-high-risk = Suur risk
ui-highest = suurim
ui-history = Ajalugu
ui-history-is-for-those = Ajalugu näevad need, kel on õigus. Küsi omanikult.
ui-how-many-things-are = Näita: { $things }, { $property } kaupa
ui-i-have-a-password = Mul on parool juba olemas
ui-import = Import
ui-import-the-other-rows = Kas importida ülejäänud read?
ui-import-them = Impordi need
ui-imported = Imporditud
ui-importing = Impordin
ui-in-all-count = Kokku: { $count }
ui-in-production-which-mcp = Tootekeskkonnas, mida MCP vajab
ui-inbox = Postkast
ui-inherited-from = Päritud objektilt
ui-inherits-rights = pärib õigused
ui-invitation-link = Kutse link
ui-invite = Kutsu
ui-invite-name-or-reset = Kutse või parooli lähtestamine: { $name }
ui-invited = Kutsutud
ui-is = on
ui-is-empty = on tühi
ui-is-not = ei ole
ui-is-not-empty = ei ole tühi
ui-is-that-thousands-or = Kas see on { $thousands } või { $decimal }? Kirjuta üks neist.
ui-issue-a-key = Loo võti
ui-issued = Loodud
ui-it-acts-with-your = See tegutseb sinu õigustega. Ettepanekud ootavad sinu postkastis.
ui-it-has-been-deleted = See on kustutatud või sinu eest peidetud.
ui-it-is = On küll
ui-it-is-public-so = See on avalik, nii et kõik teised näevad selle avalikke parameetreid.
ui-it-is-shared-so = See on jagatud, nii et kõik teised liikmed näevad selle jagatud parameetreid.
ui-its-account-can-write = Selle konto saab kirjutada
ui-its-apis-are-mcp = Selle API-d on ka MCP tööriistad
ui-its-name-as-an = Nimi MCP tööriistana
ui-keep-track-of-suppliers = Loo objektitüüp tarnija
ui-key = Võti
ui-kind = Liik
ui-kind-mapping = liik
ui-knock-on-effects = Kaasnevad muutused
ui-label = Silt
ui-language = Keel
ui-leave-it-empty-to = Parameetri tühjendamiseks jäta tühjaks.
ui-left-out = jäetakse välja
ui-left-out-mapping = Välja jääb
ui-light = Hele
ui-list = loend
ui-live = Töös
ui-loading = Laadin…
ui-lock-out = Sulge ligipääs
ui-lock-out-name = Kas sulgeda ligipääs: { $name }?
ui-make-name-an-administrator = Kas { $name } saab administraatoriks?
ui-make-the-link = Loo link
ui-mandatory = kohustuslik
ui-mcp-address = MCP aadress
ui-median-reply = Vastuse mediaanaeg
ui-members-with-their-own = Liikmed oma õigustega
ui-menu = Menüü
ui-message = Sõnum
ui-metric = Mõõdik
ui-missing-or-hidden = Puudub või on peidetud
ui-model = Mudel
ui-month-day-year = kuu, päev, aasta
ui-name = Nimi
ui-name-is-locked-out = { $name } ei pääse enam sisse. Pärijale läks objekte: { $handedOver }.
ui-new = uus
ui-new-agent = Uus agent
ui-new-api = Uus API
ui-new-app = Uus rakendus
ui-new-chat = Uus vestlus
ui-new-credential = Uus võti
ui-new-entity = Uus objekt
ui-new-entry = Uus kirje
ui-new-import = uut
ui-new-invitation = Uus kutse
ui-new-label = Uus: { $label }
ui-new-password-of-at = Uus parool, vähemalt 10 märki
ui-new-type = Uus tüüp
ui-next = Järgmised
ui-no = ei
ui-no-access = keelatud
ui-no-answer-came-finding = Vastust ei tulnud. Uurin, mis juhtus…
ui-no-answer-could-be = Usaldusväärset vastust ei leitud
ui-no-calls-match-widen = Vasteid ei ole. Laienda filtreid või küsi midagi vestluses.
ui-no-changes = Muudatusi ei ole
ui-no-limit = limiiti ei ole
ui-no-name = (nimeta)
ui-no-password-or-forgotten = Kas parooli ei ole või on see ununenud? Küsi administraatorilt kutset. Haldur saab selle käsuga
ui-no-role = rollita
ui-nobody-else-can-see = Keegi teine seda ei näe, välja arvatud nime seal, kus sellele viidatakse.
ui-none-every-row-is = puudub: iga rida on uus
ui-normal-risk = Tavaline risk
ui-not-found = Ei leitud
ui-not-invited = Kutsumata
ui-not-written = ei kirjutata
ui-nothing-is-applied-yet = Midagi pole veel muudetud. Ootab kuni { $until }
ui-nothing-is-imported-yet = Midagi pole veel imporditud
ui-nothing-is-waiting-when = Midagi ei oota. Kui sinu agent soovib MCP kaudu muudatust, vaatad selle siin üle.
ui-nothing-matches = Vasteid ei ole.
ui-nothing-matches-try-fewer = Vasteid ei ole. Proovi vähem sõnu või filtreid.
ui-nothing-was-applied = Midagi ei muudetud
ui-off = Väljas
ui-older-conversations = Vanemad vestlused
ui-only-from-these-addresses = Ainult neilt aadressidelt
ui-operations = Käitus
ui-our-data = Meie andmed
ui-outcome = Tulemus
ui-overview = Ülevaade
ui-owner = omanik
ui-partly-applied = Osaliselt tehtud
ui-password = Parool
ui-path = Tee
ui-people = Inimesed
ui-person = Inimene
ui-pin = Kinnita
ui-pinned-to-saved-questions = Lisatud salvestatud küsimustesse
ui-previous = Eelmised
ui-problem = Probleem
ui-problems = Probleemid
ui-promote = Ülenda
ui-property = Parameeter
ui-property-mapping = parameeter
ui-proposals = Ettepanekuid
ui-proposes = Teeb ettepaneku
ui-publish-an-api-first = Avalda esmalt API, mida see saaks kutsuda.
ui-publish-the-api-path = Avalda API { $path }
ui-published-apis = Avaldatud API-d
ui-question = Küsimus
ui-reading = lugemine
ui-reason = Põhjus
ui-referred-to-by = Viitavad
ui-refused = keeldutud
ui-rejection = Loobumine
ui-remove = Eemalda
ui-remove-the-api-path = Eemalda API { $path }
ui-remove-the-filter = Eemalda filter
ui-remove-this-api-what = Kas eemaldada see API? Seda kasutav programm lakkab töötamast.
ui-remove-this-app-and = Kas eemaldada see rakendus ja tühistada kõik selle võtmed?
ui-remove-this-entry = Kas eemaldada see kirje?
ui-remove-this-saved-question = Kas eemaldada see salvestatud küsimus?
ui-remove-this-source-its = Kas eemaldada see andmeallikas? Selle andmebaasi ei puudutata.
ui-replaced-by-a-newer = Asendatud uuema ettepanekuga
ui-review-this-change = Vaata muudatus üle
ui-revoke = Tühista
ui-revoke-this-key-what = Kas tühistada see võti? Seda kasutav programm lakkab töötamast.
ui-right = Õigus
ui-role-on-the-type = Roll tüübil
ui-roles = Rollid
ui-row = Rida
ui-rows = Ridu
ui-rules = Reeglid
ui-save = Salvesta
ui-saved = Salvestatud
ui-saved-question = Salvestatud küsimus
ui-saved-questions = Salvestatud küsimused
ui-scenario = Stsenaarium
ui-schema-design = Struktuuri muutmine
ui-search = Otsi
ui-seconds-for-which-a = Mitu sekundit tulemust hoitakse
ui-sections = Jaotised
ui-see-the-data = Vaata andmeid
ui-select-all-on-this = Vali kõik sellel lehel
ui-select-name = Vali: { $name }
ui-selected-count = Valitud: { $count }
ui-semantic-layer = Semantiline kiht
ui-send = Saada
ui-send-this-link-to = Saada see link: { $name } (kasutajanimi { $login }). See kehtib ühe korra, kuni { $expiresAt }, ja seda enam ei näidata.
ui-set-the-password-and = Määra parool ja logi sisse
ui-setting = Seade
ui-shared = Jagatud
ui-shared-by = jagaja
ui-sharing = jagamine
ui-should-name-no-longer = Kas { $name } ei ole enam administraator?
ui-show-it-to-every = Näita kõigile liikmetele, igaühele tema õigustega
ui-show-the-top-things = Näita: { $things }, suurim { $property }
ui-show-these = Näita neid
ui-sign-in = Logi sisse
ui-sign-out = Logi välja
ui-skipped = Vahele jäetud
ui-somebody-has-changed-this = Keegi muutis seda vahepeal. Tema väärtuse asendamiseks salvesta uuesti:
ui-source = Andmeallikas
ui-sources = Andmeallikad
ui-steps = Samme
ui-stop = Peata
ui-stopped-ask-again-when = Peatatud. Küsi uuesti, kui soovid.
ui-stopped-before-the-reply = Peatati enne vastust
ui-succeeded = Õnnestus
ui-success-rate-last-days = Õnnestumine, viimased 30 päeva
ui-synonyms-with-commas-between = Sünonüümid, komadega
ui-system = Süsteemi
ui-table = Tabel
ui-tables = Tabelid
ui-tables-and-people = Tabelid ja inimesed
ui-teach-a-term = Õpeta termin
ui-teach-an-example = Õpeta näide
ui-teach-the-assistant-your = Õpeta abilisele oma sõnu, näiteks „hilinenud“: lisa kirje.
ui-term = Termin
ui-text = Tekst
ui-that-date-is-not = Kuupäev ei ole täielik.
ui-that-is-neither-a = See ei ole võti ega token.
ui-that-is-not-a = See ei ole arv.
ui-that-key-or-token = See võti või token siin ei kehti. Kontrolli ja proovi uuesti.
ui-the-address-or-the = Aadress või parool on vale. Kasuta aadressi, millega sind kutsuti, või selle puudumisel oma nime.
ui-the-data-had-changed = Andmed olid vahepeal muutunud
ui-the-database-could-not = Andmebaasiga ei saanud ühendust
ui-the-hidden-column-lost = Peidetud veerg { $lost } on kadunud. Kontrolli, kas sellel on nüüd teine nimi.
ui-the-model-failed = Mudel ebaõnnestus
ui-the-model-took-too = Mudelil kulus liiga kaua
ui-the-model-was-busy = Mudel oli hõivatud
ui-the-months-tokens-were = Kuu tokenid olid otsas
ui-the-provider-has-not = Teenus ei loginud sind sisse
ui-the-refused-refused-rows = Keeldutud read ({ $refused }) jäävad välja.
ui-the-request-was-not = Päring ei olnud korrektne
ui-the-server-cannot-be = Serveriga ei saa ühendust
ui-the-server-failed = Serveri tõrge
ui-the-source-could-not = Andmeallikaga ei saanud ühendust
ui-the-sql-cannot-be = SQL on vigane kohas „{ $word }“.
ui-the-sql-did-more = SQL tegi enamat kui lugemine
ui-the-sql-ends-too = SQL jääb pooleli.
ui-the-sql-had-a = SQL-is oli viga
ui-the-sql-was-too = SQL oli liiga aeglane või suur
ui-the-system = Süsteem
ui-their-sign-ins-keys = Tema sisselogimised, võtmed, agendid ja rakendused lakkavad kohe töötamast. Ajalukku jääb nimi alles ja ligipääsu saab uuesti avada.
ui-theme = Kujundus
ui-there-are-no-such = Praegu selliseid ridu ei ole.
ui-there-is-no-column = Veergu „{ $column }“ ei ole.
ui-there-is-no-table = Tabelit „{ $table }“ ei ole.
ui-there-is-none-that = Sa ei näe ühtki. Lisa uus või küsi omanikult ligipääsu.
ui-there-is-nothing-at = Sellel aadressil ei ole midagi või on see sinu eest peidetud. Omanik saab anda ligipääsu.
ui-there-were-no-calls = Viimase 30 päeva jooksul päringuid ei olnud. Küsi midagi vestluses.
ui-these-are-the-first = Need on esimesed { $count } rida.
ui-these-entities-cannot-be = Neid objekte ei õnnestu uuendada ja seni võivad need olla peidetud. Põhjus on serveri logis:
ui-they-sign-in-with = Sisselogimise e-post
ui-thinking = Mõtlen…
ui-this-agent-has-been = See agent on tühistatud
ui-this-is-a-sample = See on valim. Muutub { $count } objekti.
ui-this-is-for-the = See on andmebaasi administraatoritele. Küsi neilt.
ui-this-message-got-no = See sõnum jäi vastuseta.
ui-this-needs-a-value = Siin peab olema väärtus.
ui-this-went-unanswered-question = See jäi vastuseta: { $question }
ui-time = Aeg
ui-title = Pealkiri
ui-to = Kuni
ui-tokens = Tokenid
ui-tokens-by-day = Tokenid päevade kaupa
ui-tokens-this-month = Tokeneid sel kuul
ui-too-many-calls-in = Liiga palju päringuid minutis
ui-tool = Tööriist
ui-tools = Tööriistad
ui-try-again = Proovi uuesti
ui-try-again-in-a = Proovi hetke pärast uuesti.
ui-try-again-or-have = Proovi uuesti või palu halduril käivitada abiline doctor.
ui-type = Tüüp
ui-type-to-search = Otsimiseks kirjuta
ui-type-words = tüüp
ui-types = Objektitüübid
ui-unchanged = muutmata
ui-under = Ülemobjekt
ui-under-it = Selle all
ui-under-words = ülemobjekt
ui-undo = Võta tagasi
ui-undo-it = Võta tagasi
ui-undo-this-import = Kas võtta import tagasi?
ui-undoing = Võtan tagasi
ui-undone = Tagasi võetud
ui-update-by-the-key = Uuenda võtme järgi
ui-use-a-key-or = Kasuta võtit või tokenit
ui-use-an-account-that = Kasuta kontot, mis saab ainult lugeda. URL salvestatakse krüpteeritult ja seda enam ei näidata.
ui-use-it = Kasuta
ui-value = Väärtus
ui-values = Väärtused
ui-viewer = vaataja
ui-what-only-they-own = Selle, mille ainus omanik ta on, saab jäädavalt
ui-when = Millal
ui-who = Kes
ui-who-calls-it = Kes seda kutsub
ui-who-can-see-it = Kes seda näeb
ui-who-may-ask-it = Kes peale administraatorite tohib küsida
ui-who-may-ask-it-sources = Kes tohib küsida
ui-whoever-can-see-what = Kes näeb ülemobjekti, näeb ka seda.
ui-why = Miks
ui-with-the-link-they = Lingi kaudu valib ta parooli. Senine parool kehtib seni.
ui-writes-at-once = Kirjutab kohe
ui-year-month-day = aasta, kuu, päev
ui-yes = jah
ui-you-are-invited-to = Sind on kutsutud andmebaasi { $database }.
ui-you-can-see-no = Sa ei näe veel ühtki objektitüüpi. Kirjelda seda vestluses.
ui-you-have-been-signed = Sind on välja logitud. Logi uuesti sisse.
ui-you-have-no-api = Sul ei ole API-võtit. Loo see, et hiljem sisse logida.
ui-you-see-every-change = Sa näed iga muudatust enne selle rakendamist.
ui-you-will-sign-in = Sinu kasutajanimi
ui-your-keys = Sinu võtmed
ui-your-sign-in-has = Sinu sisselogimine on aegunud. Logi uuesti sisse ja jätkad sealt, kus olid.
