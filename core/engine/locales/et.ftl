### Model-translated from en.ftl. No native speaker has checked it.

propose = Teen sellise ettepaneku:
revised = Parandasid ettepaneku selliseks:
not-applied = Midagi ei muudeta enne, kui sa kinnitad.
bulk-reach = See hõlmab { $count } objekti: { $rows }.
waiting-dropped = Enam ei paku: { $change }
waiting-stale = Enam ei paku, sest andmed on muutunud: { $change }
waiting-narrowed = Nüüd pakutud vaid osaliselt: { $change }
how-to-confirm = Kirjutatud tekst muudatust ei kinnita. Kinnita või keeldu ettepaneku nuppudega. Selle sõnumiga ma midagi ei teinud.
how-to-undo = Kasuta ettepaneku nuppe: ootel ettepanekust saab keelduda ja rakendatu saab tagasi võtta. Terminalis kirjuta /undo.
noted = Selge. Mida soovid järgmiseks?
help = Ma ei teinud ühtki ettepanekut. Oskan vastata küsimustele sinu andmete kohta ({ $types }) ning pakkuda objektide, parameetrite ja objektitüüpide muudatusi.
too-long = See on mudeli jaoks liiga pikk. Palun lühenda seda või küsi osade kaupa.

no-answer = Mul ei ole usaldusväärset vastust: { $cause }. Proovi teiste sõnadega või osade kaupa.
no-change = Üks muudatus jäi pakkumata: { $cause }.
cause-invalid = ma ei osanud koostada sinu tabelitele sobivat päringut
cause-no-table = tabelit { $name } ei ole
cause-no-column = veergu { $name } ei ole
cause-no-join = pole selge, kuidas { $one } ja { $other } on seotud
cause-no-value = väärtust "{ $text }" ei ole veerus { $column }
cause-not-allowed = "{ $text }" ei ole lubatud väärtuste hulgas: { $values }
cause-repeated = päring loeks veergu { $column } mitu korda
cause-single-rows = minu päring loendab tabeli { $table } ridu ühekaupa
cause-unasked-date = eeldasin kuupäeva { $date }, mida küsimuses ei olnud
cause-period = minu päring võib veerus { $column } mõne päeva vahele jätta
cause-unused = ma ei saanud aru, mida { $thing } tähendab
cause-exists = "{ $name }" on juba olemas
cause-unsure-deletion = ma pole kindel, kas soovid kustutada terve objekti tüübiga { $table }
cause-unsure-rows = ma ei saanud aru, milliseid objekte tüübiga { $table } sa mõtled
cause-one-of-many = sa nimetasid "{ $name }", aga see kehtiks kõigile sama tüüpi objektidele
cause-no-rows = midagi ei vasta tingimusele ({ $rows })
cause-not-offered = sellist tööd selles vestluses ei pakuta
refused = Seda ma pakkuda ei saa. { $cause }.
held-back = Jätsin välja ka selle, mis sellega kokku kuulub.
unchanged = Midagi pole vaja muuta, sest see on juba nii: { $names }.
nothing-to-remove = Objektil { $names } sellist väärtust pole, seega midagi ei eemaldata.
left-alone = Jätsin parameetri { $property } muutmata, sest ei leidnud sõnumist selle väärtust.
unused = Selle osaga sinu sõnumist ma midagi ei teinud: { $things }.
substituted = Väärtust "{ $typed }" ei ole, nii et kasutasin: "{ $stored }".

ask-which = Millist sa mõtled: { $choices }?
ask-intent = Kas sa soovid seda? Vasta jah või ütle teiste sõnadega.
ask-merge = Millised kaks tuleb ühendada ja kumb neist jääb alles? Kirjuta nimed välja.
ask-value = Mis peaks olema { $property }?
ask-reading = Kas { $typed } tähendab { $one } või { $other }?
ask-day = Kuupäeva { $typed } ei ole olemas. Millist päeva sa mõtled?

found = Leidsin { $count }:
found-none = Ma ei leidnud ühtki.
found-more = … ja veel { $count }
no-value = väärtus puudub
tie = Sama kohta jagavad ka teised.
corrected = Parandasin: { $written } asemel { $meant }.
unsure = Ma ei ole selles vastuses kindel. Kontrolli, kuidas ma selle sain.
unsure-because = Ma ei ole selles vastuses kindel: { $cause }.
two-readings = Seda saab mõista kahel viisil ja vastused on erinevad.
other-reading = Teine tõlgendus:
marked-wrong = Oled selle vastuse varem valeks märkinud.
source-read-only = Seda andmeallikat ma muuta ei saa. See on siin ainult lugemiseks, nii et saan vaid küsimustele vastata.
source-help = Oskan vastata küsimustele selle andmeallika kohta ({ $tables }).
source-tables = Tabelid on: { $names }.
source-columns = Tabeli { $name } veerud:
types = Objektitüübid on: { $names }.
properties = Objektitüübi { $name } parameetrid:
mandatory = kohustuslik

outline = Kuidas ma selle sain:
outline-saved = Kasutasin salvestatud näidet "{ $question }".
outline-tables = Tabelid: { $items }
outline-filters = Filtrid: { $items }
outline-groups = Rühmad: { $items }
outline-order = Järjestus: { $items }
outline-limit = Esimesed: { $items }
outline-either = { $one } või { $other }
outline-empty = { $name } on tühi
outline-not-empty = { $name } ei ole tühi
outline-count = arv
outline-sum = summa ({ $name })
outline-average = keskmine ({ $name })
outline-lowest = vähim ({ $name })
outline-highest = suurim ({ $name })
outline-year = aasta ({ $name })
outline-month = kuu ({ $name })
outline-today = täna

result = Siin on tulemus.
cut-short = … (katkes)
no-query = Ma ei saanud selle jaoks päringut koostada. { $cause }
gave-up = Ma ei saanud sellega hakkama ja midagi ei ole muudetud. Palun proovi teiste sõnadega.
unfinished = Ma ei jõudnud lõpuni, nii et see ettepanek võib katta vaid osa sinu soovist.
nothing-changed = See vastus ei muuda midagi.
unfounded = Need väärtused ei ole sinu sõnumist ega andmetest, palun kontrolli neid: { $things }.

stage-waiting = Ootan mudelit…
stage-understanding = Loen sinu sõnumit…
stage-retrieving = Otsin nimesid ja väärtusi…
stage-writing = Koostan lauset…
stage-checking = Kontrollin lauset…
stage-correcting = Parandan lauset…
stage-comparing = Kontrollin teisel viisil…
stage-wording = Sõnastan vastust…
stage-thinking = Mõtlen…
stage-reading = Loen sinu andmeid…
stage-previewing = Koostan muudatuse eelvaadet…

typed-too-many-digits = Arvus on kuni 15 numbrit.
typed-thousands-or-fraction = Kas see on { $thousands } või { $decimal }? Kirjuta üks neist.
typed-no-number = See ei ole arv.

log = Logis on { $count } sellist kirjet.
report-requests = { $days }: { $total } päringut, neist ebaõnnestus { $failed }.
report-use = Küsimuse mediaanaeg oli { $median } ms. Tokeneid: { $tokens }, sel kuul { $month }.
report-answers = Vastused: kindlaid { $high }, ebakindlaid { $low }, õigeks märgitud { $right }, valeks märgitud { $wrong }.
report-proposals = Ettepanekuid: tehtud { $proposed }, kinnitatud { $confirmed }, tagasi lükatud { $rejected }, tagasi võetud { $undone }.
apis = Avaldatud API-d: { $count }.
api-change = Pakun seda muudatust API-le { $path }.
api-parameters = Ma ei oska API-le parameetrit lisada. Palu päring avaldada nii, nagu see on, ja lisa parameeter avaldatud API-de lehel.
task-undo = Võta tagasi: { $what }
task-pin = Kinnita "{ $title }" oma salvestatud küsimuste hulka
task-pin-shared = Kinnita "{ $title }" kõigi liikmete salvestatud küsimuste hulka
task-pin-again = See asendab sama pealkirjaga küsimuse
task-unpin = Eemalda "{ $title }" salvestatud küsimuste hulgast
task-revoke = Tühista rakenduse { $app } võti, mis anti välja { $time }
task-every-member = kõik liikmed
task-source-allow = Anna ligipääs allikale { $source }: { $who }
task-source-deny = Võta ligipääs allikale { $source } ära: { $who }
task-forget = Unusta sõna { $word } tähendus
task-change-key = Rakenduse { $app } võti, mis anti välja { $time }, kehtib edaspidi ainult neile: { $paths }
task-teach = Õpeta sõna { $word }
task-teach-again = Asenda sõna { $word } tähendus
task-key = Anna rakendusele { $app } uus võti, mis loeb sinu õigustega: { $paths }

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
