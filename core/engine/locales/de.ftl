### Model-translated from en.ftl. No native speaker has checked it.

## A proposal

propose = Ich schlage Folgendes vor:
not-applied = Nichts wird geändert, bis du bestätigst.
bulk-reach = Das betrifft { $count }: { $rows }.
waiting-dropped = Nicht mehr vorgeschlagen: { $change }
how-to-confirm = Getippter Text bestätigt keine Änderung. Bestätige oder verwirf den Vorschlag mit seinen Schaltflächen. Diese Nachricht hat nichts bewirkt.
how-to-undo = Nutze die Schaltflächen des Vorschlags: Verwirf ihn, wenn er noch wartet, oder mache ihn rückgängig. Im Terminal tippe /undo.
noted = Verstanden. Was möchtest du als Nächstes?
help = Ich habe nichts vorgeschlagen. Ich kann Fragen zu deinen Daten ({ $types }) beantworten und Änderungen an Einträgen, Eigenschaften und Typen vorschlagen.
too-long = Das ist zu lang für das Modell. Bitte kürze es oder frage nach einem Teil nach dem anderen.

## What was not done, and why

no-answer = Ich habe keine verlässliche Antwort: { $cause }. Versuche es mit anderen Worten oder in Teilen.
no-change = Eine Änderung habe ich nicht vorgeschlagen: { $cause }.
cause-invalid = ich konnte keine Abfrage schreiben, die zu deinen Tabellen passt
cause-no-table = es gibt keine Tabelle { $name }
cause-no-column = es gibt keine Spalte { $name }
cause-no-join = es ist unklar, wie { $one } und { $other } zusammenhängen
cause-no-value = ich habe "{ $text }" in { $column } nicht gefunden
cause-not-allowed = "{ $text }" gehört nicht zu den erlaubten Werten: { $values }
cause-repeated = meine Abfrage würde { $column } mehrfach zählen
cause-contradiction = ich konnte die Werte von { $column } nicht verbinden
cause-unused = ich weiß nicht, wofür { $thing } steht
cause-exists = "{ $name }" gibt es schon
cause-unsure-deletion = ich bin nicht sicher, ob { $names } gelöscht werden soll
cause-unsure-rows = ich weiß nicht, welche Einträge von { $table } du meinst
cause-one-of-many = du hast "{ $name }" genannt, und das gälte für alle Einträge dieses Typs
cause-no-rows = nichts passt ({ $rows })
cause-too-many = sie beträfe über { $limit } Einträge; grenze sie ein
cause-unwritable = { $property } wird berechnet oder ist schreibgeschützt
cause-formula = ich konnte die Formel für { $property } nicht schreiben
cause-unsupported = ich kann einen Typ weder entfernen noch umbenennen noch seine Eigenschaften so ändern
cause-not-offered = diese Art von Arbeit wird in diesem Gespräch nicht angeboten
refused = Das kann ich nicht vorschlagen. { $cause }.
unchanged = Bei { $names } ist nichts zu ändern: Es ist schon so.
exists-instead = "{ $name }" gibt es schon, daher wird es geändert und nichts Neues angelegt.
left-alone = { $property } bleibt unverändert, weil ich in deiner Nachricht keinen Wert dafür gefunden habe.
not-computed = { $property } bleibt unverändert, wo ein Wert für die Berechnung fehlt.
unchecked = Das hängt nicht von { $property } ab.
unused = Mit diesem Teil deiner Nachricht habe ich nichts gemacht: { $things }.
substituted = Ich habe "{ $typed }" nicht gefunden und dafür "{ $stored }" genommen.

## Questions to the person

ask-which = Was meinst du: { $choices }?
ask-merge = Welche zwei sollen zusammengeführt werden, und welcher Eintrag bleibt? Bitte die vollständigen Namen angeben.
ask-value = Welchen Wert soll { $property } haben?
ask-reading = Bedeutet { $typed } { $one } oder { $other }?
ask-day = { $typed } ist kein gültiges Datum. Welchen Tag meinst du?

## An answer

found = Ich habe { $count } gefunden:
found-none = Ich habe nichts gefunden.
found-more = … und { $count } weitere
no-value = kein Wert
tie = Diese teilen sich den ersten Platz.
source-read-only = Diese Datenquelle kann ich nicht ändern. Sie ist hier schreibgeschützt, ich kann also nur Fragen dazu beantworten.
source-help = Ich kann Fragen zu dieser Datenquelle beantworten ({ $tables }).
source-tables = Die Tabellen sind: { $names }.
source-columns = Die Spalten von { $name }:
types = Die Typen sind: { $names }.
properties = Die Eigenschaften von { $name }:
mandatory = Pflichtfeld

## How an answer was got

how = So habe ich es ermittelt: { $way }.
how-saved = nach dem gespeicherten Beispiel "{ $question }"
how-from = aus
how-no-table = ohne Tabelle
how-with = mit
how-except = aber nicht
how-intersect = und zugleich
how-union = zusammen mit
how-where = Bedingung:
how-groups = je
how-having = nur wenn gilt:
how-order = sortiert nach
how-ascending = aufsteigend
how-descending = absteigend
how-offset = übersprungen:
how-limit = die ersten
how-and = und
how-or = oder
how-not = nicht
how-is = ist
how-is-not = ist nicht
how-like = wie
how-below = unter
how-above = über
how-at-most = höchstens
how-at-least = mindestens
how-among = eines von
how-within = im Bereich
how-exists = es gibt eine Zeile
how-exists-not = es gibt keine Zeile
how-empty = leer
how-rows = Zeilen
how-distinct = verschiedene
how-if = wenn
how-otherwise = sonst
how-over = über
how-count = Anzahl
how-sum = Summe von
how-average = Durchschnitt von
how-lowest = Minimum von
how-highest = Maximum von
how-today = heute
how-year = Jahr von
how-month = Monat von
how-day = Tag von

## Requests that a model is shown as examples, with a database's labels

example-define = { $table } braucht noch ein Feld, für einen Kommentar
example-count = Wie viele Einträge hat { $table }?
example-delete = Lösche { $table } Beta
example-define-date = Gib dem Typ { $table } ein Enddatum
example-create = Neu anlegen: { $table } Alpha, { $property } 8
example-ask = Bei welchen Einträgen von { $table } liegt { $property } über 5?
example-update = Bei Alpha ist { $property } jetzt 12

## Native mode

result = Hier ist das Ergebnis.
cut-short = … (abgebrochen)
no-query = Dafür konnte ich keine Abfrage schreiben. { $cause }
gave-up = Das ist mir nicht gelungen, und nichts wurde geändert. Bitte versuche es mit anderen Worten.
unfinished = Ich bin nicht fertig geworden, daher deckt der Vorschlag vielleicht nur einen Teil ab.
nothing-changed = Diese Antwort ändert nichts.
unfounded = Diese Werte stammen weder aus deiner Nachricht noch aus den Daten, bitte prüfe sie: { $things }.

## What a turn is busy with

stage-waiting = Warte auf das Modell…
stage-understanding = Lese deine Nachricht…
stage-retrieving = Suche Namen und Werte…
stage-writing = Schreibe eine Anweisung…
stage-checking = Prüfe die Anweisung…
stage-correcting = Korrigiere die Anweisung…
stage-thinking = Denke nach…
stage-reading = Lese deine Daten…
stage-previewing = Erstelle die Vorschau einer Änderung…

## The built-in operations

create-entity = { $type } anlegen
create-entity-under = { $type } unter "{ $parent }" anlegen
update-entity = "{ $name }" ändern: { $values }
update-entities = Alle Einträge von { $type } mit { $filter } ändern (insgesamt { $count }): { $values }
update-each = { $properties } von { $names } ändern (insgesamt { $count })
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
change-property = Die Eigenschaft "{ $property }" von "{ $type }" ändern: { $changes }
change-property-empty = Einträge, die noch keinen Wert dafür haben: { $count }
merge-entities = { $duplicates } mit "{ $name }" zusammenführen, das bleibt
merge-entities-conflicts = Diese Werte widersprechen den eigenen und gehen verloren: { $values }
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

## The tools for administrators

log = Das Aufrufprotokoll hat { $count } solche Einträge.
report-requests = { $days }: { $total } Anfragen, davon { $failed } fehlgeschlagen.
report-use = Eine Frage dauerte im Median { $median } ms. Tokens: { $tokens }, in diesem Monat { $month }.
report-proposals = Vorschläge: { $proposed } gemacht, { $confirmed } bestätigt, { $rejected } verworfen, { $undone } rückgängig gemacht.
apis = Veröffentlichte APIs: { $count }.
api-change = Ich schlage diese Änderung der API unter { $path } vor.

## Dates

day = { $day }. { $month ->
    [jan] Januar
    [feb] Februar
    [mar] März
    [apr] April
    [may] Mai
    [jun] Juni
    [jul] Juli
    [aug] August
    [sep] September
    [oct] Oktober
    [nov] November
   *[dec] Dezember
    } { $year }
