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

## The console. It reads each of these as one line, with plain values.

ui-a-number-has-at = Eine Zahl hat höchstens 15 Stellen.
ui-a-plugin-failed = Ein Plugin ist fehlgeschlagen
ui-a-published-api-is = Eine veröffentlichte API ist eine gespeicherte Abfrage, die Programme aufrufen können.
ui-a-right-was-missing = Ein Recht fehlte
ui-a-small-machine-can = Ein kleiner Rechner kann eine Minute brauchen. Du kannst die Seite verlassen.
ui-a-viewer-reads-every = Betrachter lesen alle Einträge eines Typs. Bearbeiter legen auch welche an und ändern sie. Eigentümer löschen sie auch, ändern den Typ und vergeben Rollen. Eine Rolle kommt zu den Rechten an einzelnen Einträgen hinzu, etwa an den selbst angelegten.
ui-access = Zugriff
ui-add = Hinzufügen
ui-add-a-comment-field = Füge ein Kommentarfeld hinzu: { $things }
ui-add-a-language = Sprache hinzufügen
ui-add-a-postgresql-or = Füge eine PostgreSQL- oder MySQL-Datenbank hinzu, um ihr Fragen zu stellen. Sie wird nie geändert.
ui-add-a-source = Quelle hinzufügen
ui-add-a-value = Wert hinzufügen
ui-add-the-filter = Filter hinzufügen
ui-add-under-it = Darunter anlegen
ui-administration = Verwaltung
ui-administrator = Administrator
ui-administrators = Administratoren
ui-administrators-manage-all-people = Administratoren verwalten alle Personen, können jedes Passwort zurücksetzen und sehen jeden Typ mit Rollen.
ui-after = Nachher
ui-after-the-file = wie die Datei
ui-agent-source = Agent { $source }
ui-agents = Agenten
ui-agents-and-apps = Agenten und Apps
ui-all = Alle
ui-all-its-values = Alle Werte
ui-all-or-nothing = Alles oder nichts
ui-allowed = Erlaubt
ui-an-administrator-has-locked = Ein Administrator hat dich gesperrt.
ui-an-agent-is-an = Ein Agent ist ein KI-Client, der diese Datenbank über MCP nutzt.
ui-an-app-is-a = Eine App ist ein Programm, das nur die APIs aufrufen darf, die du ihm erlaubst.
ui-answer-the-questions-below = Beantworte zuerst die Fragen unten.
ui-api-development = API-Entwicklung
ui-api-key-or-token = API-Schlüssel oder Token
ui-app-source = App { $source }
ui-applied = Übernommen
ui-apply = Übernehmen
ui-apply-again-to-finish = Zum Abschließen erneut übernehmen
ui-apps = Apps
ui-apps-with-their-key = Apps, mit ihrem Schlüssel
ui-ask-about-your-data = Frage nach deinen Daten oder bitte um eine Änderung
ui-ask-again-for-a = Bitte um einen neuen Vorschlag.
ui-ask-or-describe-a = Frage etwas oder beschreibe eine Änderung
ui-ask-something-in-the = Frage etwas im Chat und hefte die Antwort an. Sie steht dann hier, immer mit den aktuellen Zahlen.
ui-ask-the-operator-to = Bitte den Betreiber, das Limit zu erhöhen.
ui-automatic = (automatisch)
ui-before = Vorher
ui-call = Aufruf
ui-call-log = Protokoll
ui-calls-in-a-minute = Aufrufe pro Minute
ui-cancel = Abbrechen
ui-change = Ändern
ui-change-applied = Änderung übernommen
ui-change-the-selected-count = Auswahl ändern ({ $count })
ui-change-the-url = URL ändern
ui-changed = geändert
ui-changes = Änderungen
ui-chart-of-subject = Diagramm: { $subject }
ui-check-and-save = Prüfen und speichern
ui-check-that-it-is = Prüfe, ob er läuft, und versuche es erneut.
ui-check-the-file = Datei prüfen
ui-checking = Wird geprüft
ui-choose-one-from-the = Wähle aus der Liste.
ui-claude-code-mcp-json = Claude Code (.mcp.json) und Cursor (mcp.json)
ui-close = Schließen
ui-code = Kürzel
ui-column = Spalte
ui-columns = Spalten
ui-columns-that-can-be = Lesbare Spalten
ui-condition = Bedingung
ui-confirmed-confirmed-rejected-discarded = { $confirmed } bestätigt, { $rejected } verworfen, { $undone } rückgängig gemacht
ui-connect = Verbinden
ui-contains = enthält
ui-continue-with-openid = Weiter mit { $openid }
ui-conversation = Unterhaltung
ui-conversations = Unterhaltungen
ui-copied = Kopiert
ui-copy = Kopieren
ui-copy-this-key-now = Kopiere diesen Schlüssel jetzt. Er wird nicht noch einmal angezeigt.
ui-count = Anzahl
ui-created = angelegt
ui-credential = Zugang
ui-csv-xlsx-or-sqlite = CSV-, XLSX- oder SQLite-Datei
ui-dark = Dunkel
ui-data = Daten
ui-data-editing = Daten ändern
ui-data-questions = Datenfragen
ui-database = Datenbank
ui-day-month-year = Tag, Monat, Jahr
ui-definitions = Definitionen
ui-delete = Löschen
ui-delete-this-conversation-applied = Diese Unterhaltung löschen? Übernommene Änderungen bleiben.
ui-demote = Herabstufen
ui-description = Beschreibung
ui-did-you-mean-similar = Meintest du „{ $similar }“?
ui-disable = Sperren
ui-disabled = Gesperrt
ui-disabled-words = gesperrt
ui-discard = Verwerfen
ui-discarded = Verworfen
ui-download-all-rows-as = Alle Zeilen im jetzigen Stand herunterladen
ui-download-csv = CSV herunterladen
ui-download-the-refused-rows = Abgelehnte Zeilen herunterladen
ui-e-mail = E-Mail
ui-e-mail-or-name = E-Mail oder Name
ui-edit = Bearbeiten
ui-edit-label = { $label } bearbeiten
ui-edit-the-entry = Eintrag bearbeiten
ui-editor = Bearbeiter
ui-enable = Entsperren
ui-encoding-of-a-csv = Kodierung einer CSV-Datei
ui-entity = Eintrag
ui-every-member = Alle Mitglieder
ui-example = Beispiel
ui-execution = Ausführung
ui-expander = Erweiterer
ui-expired-ask-again-if = Abgelaufen. Frage erneut, wenn du es noch möchtest
ui-export-csv = CSV exportieren
ui-export-xlsx = XLSX exportieren
ui-failed = Fehlgeschlagen
ui-failures = Fehler
ui-file = Datei
ui-filter = Filter
ui-for-the-type = für den Typ
ui-from = Von
ui-from-an-address-that = Von einer nicht erlaubten Adresse
ui-general = Allgemein
ui-give-this-role = Diese Rolle vergeben?
ui-given-on-this-entity = An diesem Eintrag vergeben
ui-go-back = Zurück
ui-go-on = Weiter
ui-header = Header
ui-header-row = Kopfzeile
ui-hidden-from-them-whatever = Verborgen, unabhängig von anderen Rechten
ui-hidden-or-deleted = (verborgen oder gelöscht)
ui-high-risk = Hohes Risiko
ui-highest = höchster Wert
ui-history = Verlauf
ui-history-is-for-those = Den Verlauf sieht, wer ein Recht daran hat. Frage einen Eigentümer.
ui-how-many-things-are = Wie viele { $things } gibt es je { $property }?
ui-i-have-a-password = Ich habe schon ein Passwort
ui-import = Import
ui-import-the-other-rows = Die übrigen Zeilen importieren?
ui-import-them = Importieren
ui-imported = Importiert
ui-importing = Wird importiert
ui-in-all-count = Insgesamt: { $count }
ui-in-production-which-mcp = Im Produktivbetrieb, den MCP voraussetzt
ui-inbox = Eingang
ui-inherited-from = Geerbt von
ui-inherits-rights = erbt Rechte
ui-invitation-link = Einladungslink
ui-invite = Einladen
ui-invite-name-or-reset = { $name } einladen oder das Passwort zurücksetzen
ui-invited = Eingeladen
ui-is = ist
ui-is-empty = ist leer
ui-is-not = ist nicht
ui-is-not-empty = ist nicht leer
ui-is-that-thousands-or = Ist das { $thousands } oder { $decimal }? Schreibe eines davon.
ui-issue-a-key = Schlüssel ausstellen
ui-issued = Ausgestellt
ui-it-acts-with-your = Er handelt mit deinen Rechten. Seine Vorschläge warten in deinem Eingang.
ui-it-has-been-deleted = Das wurde gelöscht oder ist vor dir verborgen.
ui-it-is = Ja
ui-it-is-public-so = Er ist öffentlich, daher sehen alle anderen seine öffentlichen Eigenschaften.
ui-it-is-shared-so = Er ist geteilt, daher sehen alle anderen Mitglieder seine geteilten Eigenschaften.
ui-its-account-can-write = Ihr Konto kann schreiben
ui-its-apis-are-mcp = Ihre APIs sind auch MCP-Werkzeuge
ui-its-name-as-an = Name als MCP-Werkzeug
ui-keep-track-of-suppliers = Wir wollen Lieferanten mit Name und Telefon verwalten
ui-key = Schlüssel
ui-kind = Art
ui-kind-mapping = Art
ui-knock-on-effects = Folgeänderungen
ui-label = Bezeichnung
ui-language = Sprache
ui-leave-it-empty-to = Lass es leer, um die Eigenschaft zu leeren.
ui-left-out = ausgelassen
ui-left-out-mapping = Ausgelassen
ui-light = Hell
ui-list = Liste
ui-live = Aktiv
ui-loading = Wird geladen…
ui-lock-out = Sperren
ui-lock-out-name = { $name } sperren?
ui-make-name-an-administrator = { $name } zum Administrator machen?
ui-make-the-link = Link erstellen
ui-mandatory = Pflicht
ui-mcp-address = MCP-Adresse
ui-median-reply = Antwortzeit (Median)
ui-members-with-their-own = Mitglieder, mit ihren eigenen Rechten
ui-menu = Menü
ui-message = Nachricht
ui-metric = Kennzahl
ui-missing-or-hidden = Nicht vorhanden oder verborgen
ui-model = Modell
ui-month-day-year = Monat, Tag, Jahr
ui-name = Name
ui-name-is-locked-out = { $name } ist gesperrt. An den Nachfolger übergegangene Einträge: { $handedOver }.
ui-new = neu
ui-new-agent = Neuer Agent
ui-new-api = Neue API
ui-new-app = Neue App
ui-new-chat = Neuer Chat
ui-new-credential = Neuer Zugang
ui-new-entity = Neuer Eintrag
ui-new-entry = Neuer Eintrag
ui-new-import = neu
ui-new-invitation = Neue Einladung
ui-new-label = Neu: { $label }
ui-new-password-of-at = Neues Passwort mit mindestens 10 Zeichen
ui-new-type = Neuer Typ
ui-next = Weiter
ui-no = nein
ui-no-access = kein Zugriff
ui-no-answer-came-finding = Es kam keine Antwort. Ich prüfe, was geschehen ist…
ui-no-answer-could-be = Keine Antwort war verlässlich
ui-no-calls-match-widen = Keine Aufrufe passen. Lockere die Filter oder frage etwas im Chat.
ui-no-changes = Keine Änderungen
ui-no-limit = kein Limit
ui-no-name = (ohne Namen)
ui-no-password-or-forgotten = Kein Passwort oder vergessen? Bitte einen Administrator um eine Einladung. Der Betreiber erhält eine mit
ui-no-role = keine Rolle
ui-nobody-else-can-see = Niemand sonst sieht ihn, außer seinem Namen, wo etwas auf ihn verweist.
ui-none-every-row-is = keiner: jede Zeile ist neu
ui-normal-risk = Normales Risiko
ui-not-found = Nicht gefunden
ui-not-invited = Nicht eingeladen
ui-not-written = wird nicht geschrieben
ui-nothing-is-applied-yet = Noch ist nichts übernommen. Wartet bis { $until }
ui-nothing-is-imported-yet = Noch ist nichts importiert
ui-nothing-is-waiting-when = Nichts wartet. Wenn einer deiner Agenten über MCP um eine Änderung bittet, prüfst du sie hier.
ui-nothing-matches = Nichts passt.
ui-nothing-matches-try-fewer = Nichts passt. Versuche weniger Wörter oder Filter.
ui-nothing-was-applied = Nichts wurde übernommen
ui-off = Aus
ui-older-conversations = Ältere Unterhaltungen
ui-only-from-these-addresses = Nur von diesen Adressen
ui-operations = Betrieb
ui-our-data = Unsere Daten
ui-outcome = Ergebnis
ui-overview = Übersicht
ui-owner = Eigentümer
ui-partly-applied = Teilweise übernommen
ui-password = Passwort
ui-path = Pfad
ui-people = Personen
ui-person = Person
ui-pin = Anheften
ui-pinned-to-saved-questions = Bei den gespeicherten Fragen angeheftet
ui-previous = Zurück
ui-problem = Problem
ui-problems = Probleme
ui-promote = Hochstufen
ui-property = Eigenschaft
ui-property-mapping = Eigenschaft
ui-proposals = Vorschläge
ui-proposes = Schlägt vor
ui-publish-an-api-first = Veröffentliche zuerst eine API, die sie aufrufen kann.
ui-publish-the-api-path = Die API { $path } veröffentlichen
ui-published-apis = Veröffentlichte APIs
ui-question = Frage
ui-reading = Lesart
ui-reason = Grund
ui-referred-to-by = Verweise darauf
ui-refused = abgelehnt
ui-rejection = Ablehnung
ui-remove = Entfernen
ui-remove-the-api-path = Die API { $path } entfernen
ui-remove-the-filter = Filter entfernen
ui-remove-this-api-what = Diese API entfernen? Was sie aufruft, funktioniert dann nicht mehr.
ui-remove-this-app-and = Diese App entfernen und alle ihre Schlüssel widerrufen?
ui-remove-this-entry = Diesen Eintrag entfernen?
ui-remove-this-saved-question = Diese gespeicherte Frage entfernen?
ui-remove-this-source-its = Diese Quelle entfernen? Ihre Datenbank bleibt unberührt.
ui-replaced-by-a-newer = Durch einen neueren Vorschlag ersetzt
ui-review-this-change = Prüfe diese Änderung
ui-revoke = Widerrufen
ui-revoke-this-key-what = Diesen Schlüssel widerrufen? Was ihn nutzt, funktioniert dann nicht mehr.
ui-right = Recht
ui-role-on-the-type = Rolle für den Typ
ui-roles = Rollen
ui-row = Zeile
ui-rows = Zeilen
ui-rules = Regeln
ui-save = Speichern
ui-saved = Gespeichert
ui-saved-question = Gespeicherte Frage
ui-saved-questions = Gespeicherte Fragen
ui-scenario = Szenario
ui-schema-design = Strukturentwurf
ui-search = Suchen
ui-seconds-for-which-a = Sekunden, die ein Ergebnis aufbewahrt wird
ui-sections = Bereiche
ui-see-the-data = Zu den Daten
ui-select-all-on-this = Alle auf dieser Seite auswählen
ui-select-name = { $name } auswählen
ui-selected-count = Ausgewählt: { $count }
ui-semantic-layer = Semantische Schicht
ui-send = Senden
ui-send-this-link-to = Schicke diesen Link an { $name }. Der Anmeldename ist { $login }. Der Link gilt einmal, bis { $expiresAt }, und wird nicht noch einmal angezeigt.
ui-set-the-password-and = Passwort festlegen und anmelden
ui-setting = Einstellung
ui-shared = Geteilt
ui-shared-by = geteilt von
ui-sharing = Freigabe
ui-should-name-no-longer = Soll { $name } kein Administrator mehr sein?
ui-show-it-to-every = Allen Mitgliedern zeigen, jeweils mit ihren eigenen Rechten
ui-show-the-top-things = Zeige die ersten 5 { $things } nach { $property }
ui-show-these = Diese anzeigen
ui-sign-in = Anmelden
ui-sign-out = Abmelden
ui-skipped = Übersprungen
ui-somebody-has-changed-this = Jemand hat das inzwischen geändert. Speichere erneut, um diesen Wert zu ersetzen:
ui-source = Quelle
ui-sources = Quellen
ui-steps = Schritte
ui-stop = Stopp
ui-stopped-ask-again-when = Gestoppt. Frage erneut, wann du möchtest.
ui-stopped-before-the-reply = Vor der Antwort gestoppt
ui-succeeded = Erfolgreich
ui-success-rate-last-days = Erfolgsquote der letzten 30 Tage
ui-synonyms-with-commas-between = Synonyme, durch Kommas getrennt
ui-system = System
ui-table = Tabelle
ui-tables = Tabellen
ui-tables-and-people = Tabellen und Personen
ui-teach-a-term = Begriff beibringen
ui-teach-an-example = Beispiel beibringen
ui-teach-the-assistant-your = Bring dem Assistenten mit einem Eintrag deine eigenen Wörter bei, etwa „überfällig“.
ui-term = Begriff
ui-text = Text
ui-that-date-is-not = Das Datum ist unvollständig.
ui-that-is-neither-a = Das ist weder ein Schlüssel noch ein Token.
ui-that-is-not-a = Das ist keine Zahl.
ui-that-key-or-token = Dieser Schlüssel oder Token gilt hier nicht. Prüfe ihn und versuche es erneut.
ui-the-address-or-the = Adresse oder Passwort ist falsch. Nutze die Adresse, mit der du eingeladen wurdest, oder ohne eine solche deinen Namen.
ui-the-data-had-changed = Die Daten hatten sich inzwischen geändert
ui-the-database-could-not = Die Datenbank war nicht erreichbar
ui-the-hidden-column-lost = Die verborgene Spalte { $lost } fehlt. Prüfe, ob sie jetzt anders heißt.
ui-the-model-failed = Das Modell ist fehlgeschlagen
ui-the-model-took-too = Das Modell brauchte zu lange
ui-the-model-was-busy = Das Modell war ausgelastet
ui-the-months-tokens-were = Die Tokens des Monats waren aufgebraucht
ui-the-provider-has-not = Der Anbieter hat dich nicht angemeldet
ui-the-refused-refused-rows = Die abgelehnten Zeilen ({ $refused }) werden ausgelassen.
ui-the-request-was-not = Die Anfrage war ungültig
ui-the-server-cannot-be = Der Server ist nicht erreichbar
ui-the-server-failed = Der Server ist fehlgeschlagen
ui-the-source-could-not = Die Quelle war nicht erreichbar
ui-the-sql-cannot-be = Das SQL ist bei „{ $word }“ nicht lesbar.
ui-the-sql-did-more = Das SQL tat mehr als lesen
ui-the-sql-ends-too = Das SQL endet zu früh.
ui-the-sql-had-a = Das SQL hatte einen Fehler
ui-the-sql-was-too = Das SQL war zu langsam oder zu groß
ui-the-system = Das System
ui-their-sign-ins-keys = Anmeldungen, Schlüssel, Agenten und Apps der Person enden sofort. Der Verlauf behält ihren Namen, und du kannst sie wieder entsperren.
ui-theme = Design
ui-there-are-no-such = Derzeit gibt es keine solchen Zeilen.
ui-there-is-no-column = Es gibt keine Spalte „{ $column }“.
ui-there-is-no-table = Es gibt keine Tabelle „{ $table }“.
ui-there-is-none-that = Du kannst keinen sehen. Lege einen an oder bitte einen Eigentümer um Zugriff.
ui-there-is-nothing-at = Unter dieser Adresse gibt es nichts, oder es ist vor dir verborgen. Ein Eigentümer kann dir Zugriff geben.
ui-there-were-no-calls = In den letzten 30 Tagen gab es keine Aufrufe. Frage etwas im Chat.
ui-these-are-the-first = Das sind die ersten { $count } Zeilen.
ui-these-entities-cannot-be = Diese Einträge lassen sich nicht aktualisieren und sind bis dahin vielleicht verborgen. Die Ursache steht im Log des Servers:
ui-they-sign-in-with = E-Mail-Adresse für die Anmeldung
ui-thinking = Ich denke nach…
ui-this-agent-has-been = Dieser Agent wurde widerrufen
ui-this-is-a-sample = Das ist eine Stichprobe. { $count } Einträge ändern sich.
ui-this-is-for-the = Das ist für die Administratoren der Datenbank. Frage einen von ihnen.
ui-this-message-got-no = Diese Nachricht blieb ohne Antwort.
ui-this-needs-a-value = Hier fehlt ein Wert.
ui-this-went-unanswered-question = Das blieb unbeantwortet: { $question }
ui-time = Dauer
ui-title = Titel
ui-to = Bis
ui-tokens = Tokens
ui-tokens-by-day = Tokens pro Tag
ui-tokens-this-month = Tokens in diesem Monat
ui-too-many-calls-in = Zu viele Aufrufe in einer Minute
ui-tool = Werkzeug
ui-tools = Werkzeuge
ui-try-again = Erneut versuchen
ui-try-again-in-a = Versuche es gleich noch einmal.
ui-try-again-or-have = Versuche es erneut oder lass den Betreiber abiline doctor ausführen.
ui-type = Typ
ui-type-to-search = Zum Suchen tippen
ui-type-words = Typ
ui-types = Typen
ui-unchanged = unverändert
ui-under = Unter
ui-under-it = Darunter
ui-under-words = unter
ui-undo = Rückgängig
ui-undo-it = Rückgängig machen
ui-undo-this-import = Diesen Import rückgängig machen?
ui-undoing = Wird rückgängig gemacht
ui-undone = Rückgängig gemacht
ui-update-by-the-key = Aktualisieren nach Schlüssel
ui-use-a-key-or = Schlüssel oder Token verwenden
ui-use-an-account-that = Nutze ein Konto, das nur lesen kann. Die URL wird verschlüsselt gespeichert und nicht mehr angezeigt.
ui-use-it = Verwenden
ui-value = Wert
ui-values = Werte
ui-viewer = Betrachter
ui-what-only-they-own = Was nur dieser Person gehört, geht endgültig an
ui-when = Wann
ui-who = Wer
ui-who-calls-it = Wer sie aufruft
ui-who-can-see-it = Wer ihn sehen kann
ui-who-may-ask-it = Wer außer Administratoren fragen darf
ui-who-may-ask-it-sources = Wer fragen darf
ui-whoever-can-see-what = Wer das Übergeordnete sieht, sieht auch diesen Eintrag.
ui-why = Warum
ui-with-the-link-they = Mit dem Link wählt die Person ein Passwort. Ein vorhandenes gilt bis dahin.
ui-writes-at-once = Schreibt sofort
ui-year-month-day = Jahr, Monat, Tag
ui-yes = ja
ui-you-are-invited-to = Du bist zu { $database } eingeladen.
ui-you-can-see-no = Du siehst noch keine Typen. Beschreibe einen im Chat.
ui-you-have-been-signed = Du wurdest abgemeldet. Melde dich erneut an.
ui-you-have-no-api = Du hast keinen API-Schlüssel. Stelle einen aus, um dich später damit anzumelden.
ui-you-see-every-change = Du siehst jede Änderung, bevor sie übernommen wird.
ui-you-will-sign-in = Dein Anmeldename
ui-your-keys = Deine Schlüssel
ui-your-sign-in-has = Deine Anmeldung ist abgelaufen. Melde dich erneut an, dann bist du wieder, wo du warst.
