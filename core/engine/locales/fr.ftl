### Model-translated from en.ftl. No native speaker has checked it.

## A proposal

propose = Je propose ceci :
not-applied = Rien n’est appliqué avant votre confirmation.
bulk-reach = Cela en concerne { $count } : { $rows }.
waiting-dropped = N’est plus proposé : { $change }
how-to-confirm = Un texte saisi ne confirme jamais une modification. Utilisez les boutons de la proposition pour la confirmer ou la refuser. Je n’ai rien fait de ce message.
how-to-undo = Utilisez les boutons de la proposition : refusez-la si elle est en attente, ou annulez-la si elle est appliquée. Dans le terminal, tapez /undo.
noted = C’est noté. Que souhaitez-vous ensuite ?
help = Je n’ai rien proposé. Je peux répondre à des questions sur vos données ({ $types }) et proposer de modifier leurs entités, propriétés et types.
too-long = C’est trop long pour le modèle. Raccourcissez, ou demandez une chose à la fois.

## What was not done, and why

no-answer = Je n’ai pas de réponse fiable : { $cause }. Essayez d’autres mots, ou une chose à la fois.
no-change = Il y a une modification que je n’ai pas proposée : { $cause }.
cause-invalid = je n’ai pas pu écrire de requête adaptée à vos tables
cause-no-table = il n’y a pas de table { $name }
cause-no-column = il n’y a pas de colonne { $name }
cause-no-join = je ne vois pas le lien entre { $one } et { $other }
cause-no-value = je n’ai pas trouvé "{ $text }" dans { $column }
cause-not-allowed = "{ $text }" ne fait pas partie des valeurs permises : { $values }
cause-repeated = ma requête compterait { $column } plusieurs fois
cause-contradiction = je n’ai pas pu combiner les valeurs de { $column }
cause-unused = je n’ai pas compris ce que désigne { $thing }
cause-exists = "{ $name }" existe déjà
cause-unsure-deletion = je ne sais pas si vous voulez supprimer { $names }
cause-unsure-rows = je ne sais pas de quelles entités de { $table } vous parlez
cause-one-of-many = vous avez nommé "{ $name }", et cela s’appliquerait à toutes les entités de son type
cause-no-rows = rien ne correspond ({ $rows })
cause-too-many = elle toucherait plus de { $limit } entités ; restreignez-la
cause-unwritable = { $property } est calculé ou en lecture seule
cause-formula = je n’ai pas pu écrire la formule de { $property }
cause-unsupported = je ne peux ni supprimer ni renommer un type, ni modifier ainsi ses propriétés
cause-not-offered = ce type de tâche n’est pas offert dans cette conversation
refused = Je ne peux pas le proposer. { $cause }.
unchanged = Rien à changer pour { $names } : c’est déjà le cas.
exists-instead = "{ $name }" existe déjà : il est donc modifié, et rien n’est ajouté.
left-alone = J’ai laissé { $property } tel quel, faute de valeur dans votre message.
not-computed = J’ai laissé { $property } tel quel là où il manque une valeur pour le calculer.
unchecked = Cela ne dépend pas de { $property }.
unused = Je n’ai rien fait de cette partie de votre message : { $things }.
substituted = Je n’ai pas trouvé "{ $typed }" et j’ai pris "{ $stored }" à la place.

## Questions to the person

ask-which = Lequel voulez-vous dire : { $choices } ?
ask-merge = Quels sont les deux à fusionner, et lequel reste ? Donnez leurs noms en entier.
ask-value = Quelle valeur donner à { $property } ?
ask-reading = { $typed } signifie-t-il { $one } ou { $other } ?
ask-day = { $typed } n’est pas une date réelle. De quel jour parlez-vous ?

## An answer

found = J’en ai trouvé { $count } :
found-none = Je n’ai rien trouvé.
found-more = … et { $count } de plus
no-value = sans valeur
tie = Ils partagent la première place.
source-read-only = Je ne peux pas modifier cette source. Elle est ici en lecture seule, je peux donc seulement répondre à des questions.
source-help = Je peux répondre à des questions sur cette source ({ $tables }).
source-tables = Les tables sont : { $names }.
source-columns = Les colonnes de { $name } :
types = Les types d’entité sont : { $names }.
properties = Les propriétés de { $name } :
mandatory = obligatoire

## How an answer was got

how = Comment je l’ai obtenu : { $way }.
how-saved = d’après l’exemple enregistré "{ $question }"
how-from = à partir de
how-no-table = sans aucune table
how-with = avec
how-except = sauf
how-intersect = qui sont aussi
how-union = ainsi que
how-where = où
how-groups = pour chaque
how-having = seulement si
how-order = trié par
how-ascending = croissant
how-descending = décroissant
how-offset = en sautant
how-limit = les premiers
how-and = et
how-or = ou
how-not = pas
how-is = est
how-is-not = n’est pas
how-like = comme
how-below = inférieur à
how-above = supérieur à
how-at-most = au plus
how-at-least = au moins
how-among = parmi
how-within = dans l’intervalle
how-exists = il y a une ligne
how-exists-not = il n’y a aucune ligne
how-empty = vide
how-rows = lignes
how-distinct = distincts
how-if = si
how-otherwise = sinon
how-over = sur
how-count = le nombre de
how-sum = la somme de
how-average = la moyenne de
how-lowest = le minimum de
how-highest = le maximum de
how-today = aujourd’hui
how-year = l’année de
how-month = le mois de
how-day = le jour de

## Requests that a model is shown as examples, with a database's labels

example-define = Il faut un champ de plus à { $table }, pour un commentaire
example-count = Combien d’éléments compte { $table } ?
example-delete = Supprime { $table } Beta
example-define-date = Ajoute une date de fin au type { $table }
example-create = Ajoute { $table } Alpha, avec { $property } 8
example-ask = Pour quels éléments de { $table } la valeur { $property } dépasse-t-elle 5 ?
example-update = Pour Alpha, { $property } passe à 12

## Native mode

result = Voici le résultat.
cut-short = … (interrompu)
no-query = Je n’ai pas pu écrire de requête pour cela. { $cause }
gave-up = Je n’y suis pas parvenu, et rien n’a été modifié. Essayez d’autres mots.
unfinished = Je ne suis pas allé au bout : cette proposition ne couvre peut-être qu’une partie de votre demande.
nothing-changed = Cette réponse ne modifie rien.
unfounded = Ces valeurs ne viennent ni de votre message ni des données, vérifiez-les : { $things }.

## What a turn is busy with

stage-waiting = En attente du modèle…
stage-understanding = Lecture de votre message…
stage-retrieving = Recherche des noms et des valeurs…
stage-writing = Écriture d’une instruction…
stage-checking = Vérification de l’instruction…
stage-correcting = Correction de l’instruction…
stage-thinking = Réflexion…
stage-reading = Lecture de vos données…
stage-previewing = Aperçu d’une modification…

## The built-in operations

create-entity = Créer { $type }
create-entity-under = Créer { $type } sous "{ $parent }"
update-entity = Modifier "{ $name }" : { $values }
update-entities = Modifier chaque { $type } avec { $filter } ({ $count } en tout) : { $values }
update-each = Modifier { $properties } de { $names } ({ $count } en tout)
delete-entity = Supprimer { $type } "{ $name }"
delete-entity-referrers = Entités qui perdent une référence : { $count }
delete-entity-children = Entités enfants qui perdent leur parent : { $count }
delete-person = Ce qui n’appartient qu’à cette personne vous revient
delete-property = Retirer { $property } "{ $value }" de "{ $name }"
move-entity = Déplacer "{ $name }" sous "{ $parent }"
set-access = Modifier l’accès à "{ $name }" : { $changes }
type-access = { $role ->
    [viewer] { $name } pourra lire toutes les entités de type "{ $type }", y compris les futures
    [editor] { $name } pourra lire, ajouter et modifier toutes les entités de type "{ $type }", y compris les futures
    [owner] { $name } pourra lire, ajouter, modifier et supprimer toutes les entités de type "{ $type }", modifier ce type et en attribuer les rôles
   *[none] { $name } perd son rôle sur "{ $type }". Les droits sur des entités précises restent
}
type-access-own = Celles qui vous appartiennent ({ $count }) sont partagées avec tous ceux qui ont un rôle sur ce type
type-access-others = Celles qui ne vous appartiennent pas ({ $count }) ne sont pas partagées ainsi
type-access-first = Désormais, seuls ses éditeurs peuvent en ajouter, et les administrateurs voient tout ce que couvrent les rôles
rename-property = Renommer la propriété "{ $property }" de "{ $type }" en "{ $name }". Valeurs qui suivent : { $count }
rename-type = Renommer le type "{ $type }" en "{ $name }"
remove-property = Retirer la propriété "{ $property }" de "{ $type }". Valeurs supprimées : { $count }, sur des entités : { $entities }
change-property = Modifier la propriété "{ $property }" de "{ $type }" : { $changes }
change-property-empty = Entités qui n’ont pas encore de valeur : { $count }
merge-entities = Fusionner { $duplicates } avec "{ $name }", qui reste
merge-entities-conflicts = Ces valeurs contredisent les siennes et sont perdues : { $values }
create-entity-type = Créer le type d’entité "{ $name }"
add-property = Ajouter la propriété "{ $name }"{ $formula } ({ $kind ->
    [number] nombre
    [boolean] oui/non
    [reference] référence
    [date] date
    [datetime] instant
    [file] fichier
    [counter] compteur
    [formula] formule
   *[text] texte
    }) au type "{ $type }"

## The tools for administrators

log = Le journal des appels compte { $count } entrées de ce genre.
report-requests = { $days } : { $total } requêtes, dont { $failed } en échec.
report-use = Une question a pris { $median } ms en médiane. Jetons : { $tokens }, et { $month } ce mois-ci.
report-proposals = Propositions : { $proposed } faites, { $confirmed } confirmées, { $rejected } refusées, { $undone } annulées.
apis = API publiées : { $count }.
api-change = Je propose cette modification de l’API { $path }.

## Dates

day = { $day } { $month ->
    [jan] janvier
    [feb] février
    [mar] mars
    [apr] avril
    [may] mai
    [jun] juin
    [jul] juillet
    [aug] août
    [sep] septembre
    [oct] octobre
    [nov] novembre
   *[dec] décembre
    } { $year }

## The console. It reads each of these as one line, with plain values.

ui-a-number-has-at = Un nombre a au plus 15 chiffres.
ui-a-plugin-failed = Une extension a échoué
ui-a-published-api-is = Une API publiée est une requête enregistrée que des programmes peuvent appeler.
ui-a-right-was-missing = Un droit manquait
ui-a-small-machine-can = Une petite machine peut mettre une minute. Vous pouvez quitter cette page.
ui-a-viewer-reads-every = Un lecteur lit toutes les entités d’un type. Un éditeur en ajoute et les modifie aussi. Un propriétaire les supprime aussi, modifie le type et donne des rôles. Un rôle s’ajoute aux droits sur des entités précises, comme celles que la personne a créées.
ui-access = Accès
ui-add = Ajouter
ui-add-a-comment-field = Ajoute un champ commentaire : { $things }
ui-add-a-language = Ajouter une langue
ui-add-a-postgresql-or = Ajoutez une base PostgreSQL ou MySQL pour l’interroger. Elle n’est jamais modifiée.
ui-add-a-source = Ajouter une source
ui-add-a-value = Ajouter une valeur
ui-add-the-filter = Ajouter le filtre
ui-add-under-it = Ajouter dessous
ui-administration = Administration
ui-administrator = Administrateur
ui-administrators = Administrateurs
ui-administrators-manage-all-people = Les administrateurs gèrent toutes les personnes, peuvent réinitialiser tout mot de passe et voient chaque type doté de rôles.
ui-after = Après
ui-after-the-file = comme le fichier
ui-agent-source = Agent { $source }
ui-agents = Agents
ui-agents-and-apps = Agents et applications
ui-all = Tout
ui-all-its-values = Toutes ses valeurs
ui-all-or-nothing = Tout ou rien
ui-allowed = Autorisé
ui-an-administrator-has-locked = Un administrateur a bloqué votre accès.
ui-an-agent-is-an = Un agent est un client d’IA qui utilise cette base par MCP.
ui-an-app-is-a = Une application est un programme qui ne peut appeler que les API que vous lui accordez.
ui-answer-the-questions-below = Répondez d’abord aux questions ci-dessous.
ui-api-development = Développement d’API
ui-api-key-or-token = Clé d’API ou jeton
ui-app-source = Application { $source }
ui-applied = Appliqué
ui-apply = Appliquer
ui-apply-again-to-finish = Appliquez de nouveau pour terminer
ui-apps = Applications
ui-apps-with-their-key = Les applications, avec leur clé
ui-ask-about-your-data = Interrogez vos données ou demandez une modification
ui-ask-again-for-a = Demandez une nouvelle proposition.
ui-ask-or-describe-a = Posez une question ou décrivez une modification
ui-ask-something-in-the = Posez une question et épinglez la réponse. Elle sera ici, toujours avec les chiffres du jour.
ui-ask-the-operator-to = Demandez à l’exploitant de relever la limite.
ui-automatic = (automatique)
ui-before = Avant
ui-call = Appel
ui-call-log = Journal
ui-calls-in-a-minute = Appels par minute
ui-cancel = Annuler
ui-change = Modifier
ui-change-applied = Modification appliquée
ui-change-the-selected-count = Modifier la sélection ({ $count })
ui-change-the-url = Changer l’URL
ui-changed = modifiées
ui-changes = Modifications
ui-chart-of-subject = Graphique : { $subject }
ui-check-and-save = Vérifier et enregistrer
ui-check-that-it-is = Vérifiez qu’il fonctionne, puis réessayez.
ui-check-the-file = Vérifier le fichier
ui-checking = Vérification
ui-choose-one-from-the = Choisissez dans la liste.
ui-claude-code-mcp-json = Claude Code (.mcp.json) et Cursor (mcp.json)
ui-close = Fermer
ui-code = Code
ui-column = Colonne
ui-columns = Colonnes
ui-columns-that-can-be = Colonnes lisibles
ui-condition = Condition
ui-confirmed-confirmed-rejected-discarded = Confirmées : { $confirmed }, rejetées : { $rejected }, annulées : { $undone }
ui-connect = Connecter
ui-contains = contient
ui-continue-with-openid = Continuer avec { $openid }
ui-conversation = Conversation
ui-conversations = Conversations
ui-copied = Copié
ui-copy = Copier
ui-copy-this-key-now = Copiez cette clé maintenant. Elle ne sera plus affichée.
ui-count = Nombre
ui-created = créé
ui-credential = Identifiant
ui-csv-xlsx-or-sqlite = Fichier CSV, XLSX ou SQLite
ui-dark = Sombre
ui-data = Données
ui-data-editing = Modification des données
ui-data-questions = Questions sur les données
ui-database = Base de données
ui-day-month-year = jour, mois, année
ui-definitions = Définitions
ui-delete = Supprimer
ui-delete-this-conversation-applied = Supprimer cette conversation ? Les modifications appliquées restent.
ui-demote = Rétrograder
ui-description = Description
ui-did-you-mean-similar = Vouliez-vous dire « { $similar } » ?
ui-disable = Bloquer
ui-disabled = Bloqué
ui-disabled-words = bloqué
ui-discard = Rejeter
ui-discarded = Rejeté
ui-download-all-rows-as = Télécharger toutes les lignes, dans leur état actuel
ui-download-csv = Télécharger le CSV
ui-download-the-refused-rows = Télécharger les lignes refusées
ui-e-mail = E-mail
ui-e-mail-or-name = E-mail ou nom
ui-edit = Modifier
ui-edit-label = Modifier : { $label }
ui-edit-the-entry = Modifier l’entrée
ui-editor = éditeur
ui-enable = Débloquer
ui-encoding-of-a-csv = Encodage d’un fichier CSV
ui-entity = Entité
ui-every-member = Tous les membres
ui-example = Exemple
ui-execution = Exécution
ui-expander = contributeur
ui-expired-ask-again-if = Expiré. Redemandez-le si vous le souhaitez encore
ui-export-csv = Exporter en CSV
ui-export-xlsx = Exporter en XLSX
ui-failed = Échec
ui-failures = Échecs
ui-file = Fichier
ui-filter = Filtre
ui-for-the-type = pour le type
ui-from = Du
ui-from-an-address-that = Depuis une adresse non autorisée
ui-general = Général
ui-give-this-role = Donner ce rôle ?
ui-given-on-this-entity = Donné sur cette entité
ui-go-back = Revenir
ui-go-on = Continuer
ui-header = En-tête
ui-header-row = Ligne d’en-tête
ui-hidden-from-them-whatever = Masqué, quels que soient ses autres droits
ui-hidden-or-deleted = (masqué ou supprimé)
ui-high-risk = Risque élevé
ui-highest = maximum
ui-history = Historique
ui-history-is-for-those = L’historique est réservé à ceux qui ont un droit. Demandez à un propriétaire.
ui-how-many-things-are = Combien de { $things } par { $property } ?
ui-i-have-a-password = J’ai déjà un mot de passe
ui-import = Import
ui-import-the-other-rows = Importer les autres lignes ?
ui-import-them = Les importer
ui-imported = Importé
ui-importing = Import en cours
ui-in-all-count = En tout : { $count }
ui-in-production-which-mcp = En production, ce que MCP exige
ui-inbox = Boîte de réception
ui-inherited-from = Hérité de
ui-inherits-rights = hérite des droits
ui-invitation-link = Lien d’invitation
ui-invite = Inviter
ui-invite-name-or-reset = Inviter { $name } ou réinitialiser son mot de passe
ui-invited = Invité
ui-is = est
ui-is-empty = est vide
ui-is-not = n’est pas
ui-is-not-empty = n’est pas vide
ui-is-that-thousands-or = Est-ce { $thousands } ou { $decimal } ? Écrivez l’un des deux.
ui-issue-a-key = Créer une clé
ui-issued = Créée
ui-it-acts-with-your = Il agit avec vos droits. Ses propositions attendent dans votre boîte de réception.
ui-it-has-been-deleted = Cela a été supprimé, ou vous est masqué.
ui-it-is = Oui
ui-it-is-public-so = Elle est publique : tous les autres voient ses propriétés publiques.
ui-it-is-shared-so = Elle est partagée : les autres membres voient ses propriétés partagées.
ui-its-account-can-write = Son compte peut écrire
ui-its-apis-are-mcp = Ses API sont aussi des outils MCP
ui-its-name-as-an = Son nom comme outil MCP
ui-keep-track-of-suppliers = Nous voulons gérer des fournisseurs avec un nom et un téléphone
ui-key = Clé
ui-kind = Nature
ui-kind-mapping = nature
ui-knock-on-effects = Effets induits
ui-label = Libellé
ui-language = Langue
ui-leave-it-empty-to = Laissez vide pour effacer la propriété.
ui-left-out = ignorée
ui-left-out-mapping = Ignoré
ui-light = Clair
ui-list = liste
ui-live = Active
ui-loading = Chargement…
ui-lock-out = Bloquer
ui-lock-out-name = Bloquer { $name } ?
ui-make-name-an-administrator = Nommer { $name } administrateur ?
ui-make-the-link = Créer le lien
ui-mandatory = obligatoire
ui-mcp-address = Adresse MCP
ui-median-reply = Réponse médiane
ui-members-with-their-own = Les membres, avec leurs propres droits
ui-menu = Menu
ui-message = Message
ui-metric = Indicateur
ui-missing-or-hidden = Absent ou masqué
ui-model = Modèle
ui-month-day-year = mois, jour, année
ui-name = Nom
ui-name-is-locked-out = { $name } n’a plus accès. Entités transmises au successeur : { $handedOver }.
ui-new = nouveau
ui-new-agent = Nouvel agent
ui-new-api = Nouvelle API
ui-new-app = Nouvelle application
ui-new-chat = Nouvelle conversation
ui-new-credential = Nouvel identifiant
ui-new-entity = Nouvelle entité
ui-new-entry = Nouvelle entrée
ui-new-import = nouvelles
ui-new-invitation = Nouvelle invitation
ui-new-label = Nouveau : { $label }
ui-new-password-of-at = Nouveau mot de passe, d’au moins 10 caractères
ui-new-type = Nouveau type
ui-next = Suivant
ui-no = non
ui-no-access = aucun accès
ui-no-answer-came-finding = Aucune réponse. Vérification de ce qui s’est passé…
ui-no-answer-could-be = Aucune réponse n’était fiable
ui-no-calls-match-widen = Aucun appel ne correspond. Élargissez les filtres ou posez une question.
ui-no-changes = Aucune modification
ui-no-limit = sans limite
ui-no-name = (sans nom)
ui-no-password-or-forgotten = Pas de mot de passe, ou oublié ? Demandez une invitation à un administrateur. L’exploitant en obtient une avec
ui-no-role = aucun rôle
ui-nobody-else-can-see = Personne d’autre ne la voit, hormis son nom là où quelque chose y renvoie.
ui-none-every-row-is = aucune : chaque ligne est nouvelle
ui-normal-risk = Risque normal
ui-not-found = Introuvable
ui-not-invited = Non invité
ui-not-written = non écrite
ui-nothing-is-applied-yet = Rien n’est encore appliqué. En attente jusqu’au { $until }
ui-nothing-is-imported-yet = Rien n’est encore importé
ui-nothing-is-waiting-when = Rien n’est en attente. Quand un de vos agents demande une modification par MCP, vous l’examinez ici.
ui-nothing-matches = Aucun résultat.
ui-nothing-matches-try-fewer = Aucun résultat. Essayez moins de mots ou de filtres.
ui-nothing-was-applied = Rien n’a été appliqué
ui-off = Inactive
ui-older-conversations = Conversations plus anciennes
ui-only-from-these-addresses = Seulement depuis ces adresses
ui-operations = Exploitation
ui-our-data = Nos données
ui-outcome = Résultat
ui-overview = Aperçu
ui-owner = propriétaire
ui-partly-applied = Appliqué en partie
ui-password = Mot de passe
ui-path = Chemin
ui-people = Personnes
ui-person = Personne
ui-pin = Épingler
ui-pinned-to-saved-questions = Épinglée dans les questions enregistrées
ui-previous = Précédent
ui-problem = Problème
ui-problems = Problèmes
ui-promote = Promouvoir
ui-property = Propriété
ui-property-mapping = propriété
ui-proposals = Propositions
ui-proposes = Propose
ui-publish-an-api-first = Publiez d’abord une API qu’elle puisse appeler.
ui-publish-the-api-path = Publier l’API { $path }
ui-published-apis = API publiées
ui-question = Question
ui-reading = lecture
ui-reason = Motif
ui-referred-to-by = Référencée par
ui-refused = refusées
ui-rejection = Rejet
ui-remove = Retirer
ui-remove-the-api-path = Retirer l’API { $path }
ui-remove-the-filter = Retirer le filtre
ui-remove-this-api-what = Retirer cette API ? Ce qui l’appelle cessera de fonctionner.
ui-remove-this-app-and = Retirer cette application et révoquer toutes ses clés ?
ui-remove-this-entry = Retirer cette entrée ?
ui-remove-this-saved-question = Retirer cette question enregistrée ?
ui-remove-this-source-its = Retirer cette source ? Sa base de données n’est pas touchée.
ui-replaced-by-a-newer = Remplacé par une proposition plus récente
ui-review-this-change = Examinez cette modification
ui-revoke = Révoquer
ui-revoke-this-key-what = Révoquer cette clé ? Ce qui l’utilise cessera de fonctionner.
ui-right = Droit
ui-role-on-the-type = Rôle sur le type
ui-roles = Rôles
ui-row = Ligne
ui-rows = Lignes
ui-rules = Règles
ui-save = Enregistrer
ui-saved = Enregistré
ui-saved-question = Question enregistrée
ui-saved-questions = Questions enregistrées
ui-scenario = Scénario
ui-schema-design = Conception du schéma
ui-search = Rechercher
ui-seconds-for-which-a = Secondes pendant lesquelles un résultat est gardé
ui-sections = Rubriques
ui-see-the-data = Voir les données
ui-select-all-on-this = Tout sélectionner sur cette page
ui-select-name = Sélectionner { $name }
ui-selected-count = Sélection : { $count }
ui-semantic-layer = Couche sémantique
ui-send = Envoyer
ui-send-this-link-to = Envoyez ce lien à { $name }, qui se connectera en tant que { $login }. Il sert une fois, jusqu’au { $expiresAt }, et ne sera plus affiché.
ui-set-the-password-and = Définir le mot de passe et se connecter
ui-setting = Réglage
ui-shared = Partagée
ui-shared-by = partagé par
ui-sharing = partage
ui-should-name-no-longer = { $name } doit-il cesser d’être administrateur ?
ui-show-it-to-every = La montrer à tous les membres, chacun avec ses droits
ui-show-the-top-things = Montre le top 5 des { $things } par { $property }
ui-show-these = Afficher celles-ci
ui-sign-in = Se connecter
ui-sign-out = Se déconnecter
ui-skipped = Ignoré
ui-somebody-has-changed-this = Quelqu’un l’a modifié entre-temps. Enregistrez de nouveau pour remplacer sa valeur :
ui-source = Source
ui-sources = Sources
ui-steps = Étapes
ui-stop = Arrêter
ui-stopped-ask-again-when = Arrêté. Redemandez quand vous voulez.
ui-stopped-before-the-reply = Arrêté avant la réponse
ui-succeeded = Réussi
ui-success-rate-last-days = Taux de réussite, 30 derniers jours
ui-synonyms-with-commas-between = Synonymes, séparés par des virgules
ui-system = Système
ui-table = Table
ui-tables = Tables
ui-tables-and-people = Tables et personnes
ui-teach-a-term = Enseigner un terme
ui-teach-an-example = Enseigner un exemple
ui-teach-the-assistant-your = Enseignez vos propres mots à l’assistant, comme « en retard », en ajoutant une entrée.
ui-term = Terme
ui-text = Texte
ui-that-date-is-not = Cette date est incomplète.
ui-that-is-neither-a = Ce n’est ni une clé ni un jeton.
ui-that-is-not-a = Ce n’est pas un nombre.
ui-that-key-or-token = Cette clé ou ce jeton n’est pas valable ici. Vérifiez, puis réessayez.
ui-the-address-or-the = L’adresse ou le mot de passe est erroné. Utilisez l’adresse de votre invitation ou, à défaut, votre nom.
ui-the-data-had-changed = Les données avaient changé entre-temps
ui-the-database-could-not = La base de données était injoignable
ui-the-hidden-column-lost = La colonne masquée { $lost } a disparu. Vérifiez si elle porte un autre nom.
ui-the-model-failed = Le modèle a échoué
ui-the-model-took-too = Le modèle a mis trop de temps
ui-the-model-was-busy = Le modèle était occupé
ui-the-months-tokens-were = Les jetons du mois étaient épuisés
ui-the-provider-has-not = Le fournisseur ne vous a pas connecté
ui-the-refused-refused-rows = Les lignes refusées ({ $refused }) seront ignorées.
ui-the-request-was-not = La demande n’était pas valide
ui-the-server-cannot-be = Le serveur est injoignable
ui-the-server-failed = Le serveur a échoué
ui-the-source-could-not = La source était injoignable
ui-the-sql-cannot-be = Le SQL est illisible à « { $word } ».
ui-the-sql-did-more = Le SQL faisait plus que lire
ui-the-sql-ends-too = Le SQL s’arrête trop tôt.
ui-the-sql-had-a = Le SQL contenait une erreur
ui-the-sql-was-too = Le SQL était trop lent ou trop gros
ui-the-system = Le système
ui-their-sign-ins-keys = Ses connexions, clés, agents et applications cessent aussitôt. L’historique garde son nom, et vous pouvez la débloquer ensuite.
ui-theme = Thème
ui-there-are-no-such = Il n’y a pas de telles lignes pour l’instant.
ui-there-is-no-column = Il n’y a pas de colonne « { $column } ».
ui-there-is-no-table = Il n’y a pas de table « { $table } ».
ui-there-is-none-that = Vous n’en voyez aucune. Ajoutez-en une, ou demandez l’accès à un propriétaire.
ui-there-is-nothing-at = Il n’y a rien à cette adresse, ou cela vous est masqué. Un propriétaire peut vous donner l’accès.
ui-there-were-no-calls = Aucun appel ces 30 derniers jours. Posez une question.
ui-these-are-the-first = Voici les { $count } premières lignes.
ui-these-entities-cannot-be = Ces entités ne peuvent pas être mises à jour, et restent peut-être masquées d’ici là. La cause est dans le journal du serveur :
ui-they-sign-in-with = Adresse e-mail de connexion
ui-thinking = Réflexion…
ui-this-agent-has-been = Cet agent a été révoqué
ui-this-is-a-sample = Ceci est un échantillon. { $count } entités changent.
ui-this-is-for-the = Ceci est réservé aux administrateurs de la base. Demandez à l’un d’eux.
ui-this-message-got-no = Ce message est resté sans réponse.
ui-this-needs-a-value = Il faut une valeur.
ui-this-went-unanswered-question = Ceci est resté sans réponse : { $question }
ui-time = Durée
ui-title = Titre
ui-to = Au
ui-tokens = Jetons
ui-tokens-by-day = Jetons par jour
ui-tokens-this-month = Jetons ce mois-ci
ui-too-many-calls-in = Trop d’appels en une minute
ui-tool = Outil
ui-tools = Outils
ui-try-again = Réessayer
ui-try-again-in-a = Réessayez dans un instant.
ui-try-again-or-have = Réessayez, ou demandez à l’exploitant de lancer abiline doctor.
ui-type = Type
ui-type-to-search = Tapez pour chercher
ui-type-words = type
ui-types = Types
ui-unchanged = inchangées
ui-under = Sous
ui-under-it = En dessous
ui-under-words = sous
ui-undo = Annuler
ui-undo-it = L’annuler
ui-undo-this-import = Annuler cet import ?
ui-undoing = Annulation en cours
ui-undone = Annulé
ui-update-by-the-key = Mettre à jour par la clé
ui-use-a-key-or = Utiliser une clé ou un jeton
ui-use-an-account-that = Utilisez un compte en lecture seule. L’URL est stockée chiffrée et n’est plus affichée.
ui-use-it = Utiliser
ui-value = Valeur
ui-values = Valeurs
ui-viewer = lecteur
ui-what-only-they-own = Ce qui n’appartient qu’à cette personne revient définitivement à
ui-when = Quand
ui-who = Qui
ui-who-calls-it = Qui l’appelle
ui-who-can-see-it = Qui peut la voir
ui-who-may-ask-it = Qui peut l’interroger, outre les administrateurs
ui-who-may-ask-it-sources = Qui peut l’interroger
ui-whoever-can-see-what = Quiconque voit ce qui la contient la voit aussi.
ui-why = Pourquoi
ui-with-the-link-they = Le lien permet de choisir un mot de passe. L’actuel reste valable d’ici là.
ui-writes-at-once = Écrit aussitôt
ui-year-month-day = année, mois, jour
ui-yes = oui
ui-you-are-invited-to = Vous êtes invité dans { $database }.
ui-you-can-see-no = Vous ne voyez encore aucun type. Décrivez-en un dans la conversation.
ui-you-have-been-signed = Vous avez été déconnecté. Reconnectez-vous.
ui-you-have-no-api = Vous n’avez pas de clé d’API. Créez-en une pour vous connecter plus tard.
ui-you-see-every-change = Vous voyez chaque modification avant qu’elle soit appliquée.
ui-you-will-sign-in = Vous vous connecterez en tant que
ui-your-keys = Vos clés
ui-your-sign-in-has = Votre connexion a expiré. Reconnectez-vous, et vous reviendrez où vous étiez.
