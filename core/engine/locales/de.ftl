### Model-translated from en.ftl. No native speaker has checked it.

propose = Ich schlage Folgendes vor:
revised = Du hast den Vorschlag so korrigiert:
not-applied = Nichts wird geändert, bis du bestätigst.
bulk-reach = Das betrifft { $count }: { $rows }.
waiting-dropped = Nicht mehr vorgeschlagen: { $change }
waiting-stale = Nicht mehr vorgeschlagen, weil sich die Daten geändert haben: { $change }
waiting-narrowed = Nur noch teilweise vorgeschlagen: { $change }
how-to-confirm = Getippter Text bestätigt keine Änderung. Bestätige oder verwirf den Vorschlag mit seinen Schaltflächen. Diese Nachricht hat nichts bewirkt.
how-to-undo = Nutze die Schaltflächen des Vorschlags: Verwirf ihn, wenn er noch wartet, oder mache ihn rückgängig. Im Terminal tippe /undo.
noted = Verstanden. Was möchtest du als Nächstes?
help = Ich habe nichts vorgeschlagen. Ich kann Fragen zu deinen Daten ({ $types }) beantworten und Änderungen an Einträgen, Eigenschaften und Typen vorschlagen.
too-long = Das ist zu lang für das Modell. Bitte kürze es oder frage nach einem Teil nach dem anderen.

no-answer = Ich habe keine verlässliche Antwort: { $cause }. Versuche es mit anderen Worten oder in Teilen.
no-change = Eine Änderung habe ich nicht vorgeschlagen: { $cause }.
cause-invalid = ich konnte keine Abfrage schreiben, die zu deinen Tabellen passt
cause-no-table = es gibt keine Tabelle { $name }
cause-no-column = es gibt keine Spalte { $name }
cause-no-join = es ist unklar, wie { $one } und { $other } zusammenhängen
cause-no-value = ich habe "{ $text }" in { $column } nicht gefunden
cause-not-allowed = "{ $text }" gehört nicht zu den erlaubten Werten: { $values }
cause-repeated = meine Abfrage würde { $column } mehrfach zählen
cause-single-rows = meine Abfrage zählt jeweils nur eine Zeile von { $table }
cause-unasked-date = ich habe das Datum { $date } angenommen, das nicht genannt war
cause-period = meiner Abfrage können einige Tage in { $column } entgehen
cause-unused = ich weiß nicht, wofür { $thing } steht
cause-exists = "{ $name }" gibt es schon
cause-unsure-deletion = ich bin nicht sicher, ob du einen ganzen Eintrag vom Typ { $table } löschen willst
cause-unsure-rows = ich weiß nicht, welche Einträge von { $table } du meinst
cause-one-of-many = du hast "{ $name }" genannt, und das gälte für alle Einträge dieses Typs
cause-no-rows = nichts passt ({ $rows })
cause-not-offered = diese Art von Arbeit wird in diesem Gespräch nicht angeboten
refused = Das kann ich nicht vorschlagen. { $cause }.
held-back = Was dazugehört, habe ich ebenfalls weggelassen.
unchanged = Bei { $names } ist nichts zu ändern: Es ist schon so.
nothing-to-remove = { $names } hat keinen solchen Wert, daher wird nichts entfernt.
left-alone = { $property } bleibt unverändert, weil ich in deiner Nachricht keinen Wert dafür gefunden habe.
unused = Mit diesem Teil deiner Nachricht habe ich nichts gemacht: { $things }.
substituted = Ich habe "{ $typed }" nicht gefunden und dafür "{ $stored }" genommen.

ask-which = Was meinst du: { $choices }?
ask-intent = Ist das gemeint? Antworte mit Ja, oder sag es mit anderen Worten.
ask-merge = Welche zwei sollen zusammengeführt werden, und welcher Eintrag bleibt? Bitte die vollständigen Namen angeben.
ask-value = Welchen Wert soll { $property } haben?
ask-reading = Bedeutet { $typed } { $one } oder { $other }?
ask-day = { $typed } ist kein gültiges Datum. Welchen Tag meinst du?

found = Ich habe { $count } gefunden:
found-none = Ich habe nichts gefunden.
found-more = … und { $count } weitere
no-value = kein Wert
tie = Andere teilen sich diesen Platz.
corrected = Ich habe { $written } zu { $meant } berichtigt.
unsure = Ich bin mir bei dieser Antwort nicht sicher. Bitte den Weg dorthin prüfen.
unsure-because = Ich bin mir bei dieser Antwort nicht sicher: { $cause }.
two-readings = Das lässt sich auf zwei Arten verstehen, und die Antworten unterscheiden sich.
other-reading = Die andere Lesart:
marked-wrong = Diese Antwort wurde schon einmal als falsch markiert.
source-read-only = Diese Datenquelle kann ich nicht ändern. Sie ist hier schreibgeschützt, ich kann also nur Fragen dazu beantworten.
source-help = Ich kann Fragen zu dieser Datenquelle beantworten ({ $tables }).
source-tables = Die Tabellen sind: { $names }.
source-columns = Die Spalten von { $name }:
types = Die Typen sind: { $names }.
properties = Die Eigenschaften von { $name }:
mandatory = Pflichtfeld

outline = So kam ich darauf:
outline-saved = Ich habe das gespeicherte Beispiel "{ $question }" verwendet.
outline-tables = Tabellen: { $items }
outline-filters = Filter: { $items }
outline-groups = Gruppen: { $items }
outline-order = Reihenfolge: { $items }
outline-limit = Die ersten: { $items }
outline-either = { $one } oder { $other }
outline-empty = { $name } ist leer
outline-not-empty = { $name } ist nicht leer
outline-count = Anzahl
outline-sum = Summe von { $name }
outline-average = Durchschnitt von { $name }
outline-lowest = Minimum von { $name }
outline-highest = Maximum von { $name }
outline-year = Jahr von { $name }
outline-month = Monat von { $name }
outline-today = heute

result = Hier ist das Ergebnis.
cut-short = … (abgebrochen)
no-query = Dafür konnte ich keine Abfrage schreiben. { $cause }
gave-up = Das ist mir nicht gelungen, und nichts wurde geändert. Bitte versuche es mit anderen Worten.
unfinished = Ich bin nicht fertig geworden, daher deckt der Vorschlag vielleicht nur einen Teil ab.
nothing-changed = Diese Antwort ändert nichts.
unfounded = Diese Werte stammen weder aus deiner Nachricht noch aus den Daten, bitte prüfe sie: { $things }.

stage-waiting = Warte auf das Modell…
stage-understanding = Lese deine Nachricht…
stage-retrieving = Suche Namen und Werte…
stage-writing = Schreibe eine Anweisung…
stage-checking = Prüfe die Anweisung…
stage-correcting = Korrigiere die Anweisung…
stage-comparing = Prüfe es auf anderem Weg…
stage-wording = Fasse es in Worte…
stage-thinking = Denke nach…
stage-reading = Lese deine Daten…
stage-previewing = Erstelle die Vorschau einer Änderung…

typed-too-many-digits = Eine Zahl hat höchstens 15 Stellen.
typed-thousands-or-fraction = Ist das { $thousands } oder { $decimal }? Schreibe eines davon.
typed-no-number = Das ist keine Zahl.

log = Das Aufrufprotokoll hat { $count } solche Einträge.
report-requests = { $days }: { $total } Anfragen, davon { $failed } fehlgeschlagen.
report-use = Eine Frage dauerte im Median { $median } ms. Tokens: { $tokens }, in diesem Monat { $month }.
report-answers = Antworten: { $high } sicher, { $low } unsicher, { $right } als richtig und { $wrong } als falsch markiert.
report-proposals = Vorschläge: { $proposed } gemacht, { $confirmed } bestätigt, { $rejected } verworfen, { $undone } rückgängig gemacht.
apis = Veröffentlichte APIs: { $count }.
api-change = Ich schlage diese Änderung der API unter { $path } vor.
api-parameters = Ich kann einer API keinen Parameter geben. Lass mich die Abfrage so veröffentlichen, wie sie ist, und füge den Parameter auf der Seite der veröffentlichten APIs hinzu.
task-undo = Rückgängig machen: { $what }
task-pin = "{ $title }" an deine gespeicherten Fragen anheften
task-pin-shared = "{ $title }" an die gespeicherten Fragen aller Mitglieder anheften
task-pin-again = Sie ersetzt die mit diesem Titel
task-unpin = "{ $title }" aus den gespeicherten Fragen entfernen
task-revoke = Den am { $time } ausgestellten Schlüssel der App { $app } widerrufen
task-every-member = alle Mitglieder
task-source-allow = Zugriff auf die Quelle { $source } geben: { $who }
task-source-deny = Zugriff auf die Quelle { $source } entziehen: { $who }
task-forget = Die Bedeutung von { $word } vergessen
task-change-key = Der am { $time } ausgestellte Schlüssel der App { $app } gilt dann nur für: { $paths }
task-teach = Das Wort { $word } beibringen
task-teach-again = Die Bedeutung von { $word } ersetzen
task-key = Der App { $app } einen neuen Schlüssel geben, der mit deinen Rechten liest, für: { $paths }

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
