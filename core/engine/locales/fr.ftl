### Model-translated from en.ftl. No native speaker has checked it.

propose = Je propose ceci :
revised = Vous avez corrigé la proposition ainsi :
not-applied = Rien n’est appliqué avant votre confirmation.
bulk-reach = Cela en concerne { $count } : { $rows }.
waiting-dropped = N’est plus proposé : { $change }
waiting-stale = N'est plus proposé, car les données ont changé : { $change }
waiting-narrowed = Désormais proposé seulement en partie : { $change }
how-to-confirm = Un texte saisi ne confirme jamais une modification. Utilisez les boutons de la proposition pour la confirmer ou la refuser. Je n’ai rien fait de ce message.
how-to-undo = Utilisez les boutons de la proposition : refusez-la si elle est en attente, ou annulez-la si elle est appliquée. Dans le terminal, tapez /undo.
noted = C’est noté. Que souhaitez-vous ensuite ?
help = Je n’ai rien proposé. Je peux répondre à des questions sur vos données ({ $types }) et proposer de modifier leurs entités, propriétés et types.
too-long = C’est trop long pour le modèle. Raccourcissez, ou demandez une chose à la fois.

no-answer = Je n’ai pas de réponse fiable : { $cause }. Essayez d’autres mots, ou une chose à la fois.
no-change = Il y a une modification que je n’ai pas proposée : { $cause }.
cause-invalid = je n’ai pas pu écrire de requête adaptée à vos tables
cause-no-table = il n’y a pas de table { $name }
cause-no-column = il n’y a pas de colonne { $name }
cause-no-join = je ne vois pas le lien entre { $one } et { $other }
cause-no-value = je n’ai pas trouvé "{ $text }" dans { $column }
cause-not-allowed = "{ $text }" ne fait pas partie des valeurs permises : { $values }
cause-repeated = ma requête compterait { $column } plusieurs fois
cause-single-rows = ma requête compte les lignes de { $table } une par une
cause-unasked-date = j'ai supposé la date { $date }, qui n'était pas donnée
cause-period = ma requête peut manquer certains jours de { $column }
cause-unused = je n’ai pas compris ce que désigne { $thing }
cause-exists = "{ $name }" existe déjà
cause-unsure-deletion = je ne suis pas sûr que vous vouliez supprimer toute une fiche { $table }
cause-unsure-rows = je ne sais pas de quelles entités de { $table } vous parlez
cause-one-of-many = vous avez nommé "{ $name }", et cela s’appliquerait à toutes les entités de son type
cause-no-rows = rien ne correspond ({ $rows })
cause-not-offered = ce type de tâche n’est pas offert dans cette conversation
refused = Je ne peux pas le proposer. { $cause }.
held-back = J’ai aussi laissé de côté ce qui en dépend.
unchanged = Rien à changer pour { $names } : c’est déjà le cas.
nothing-to-remove = { $names } n’a pas cette valeur, donc rien n’est retiré.
left-alone = J’ai laissé { $property } tel quel, faute de valeur dans votre message.
unused = Je n’ai rien fait de cette partie de votre message : { $things }.
substituted = Je n’ai pas trouvé "{ $typed }" et j’ai pris "{ $stored }" à la place.

ask-which = Lequel voulez-vous dire : { $choices } ?
ask-intent = Est-ce bien cela ? Répondez oui, ou dites-le autrement.
ask-merge = Quels sont les deux à fusionner, et lequel reste ? Donnez leurs noms en entier.
ask-value = Quelle valeur donner à { $property } ?
ask-reading = { $typed } signifie-t-il { $one } ou { $other } ?
ask-day = { $typed } n’est pas une date réelle. De quel jour parlez-vous ?

found = J’en ai trouvé { $count } :
found-none = Je n’ai rien trouvé.
found-more = … et { $count } de plus
no-value = sans valeur
tie = D'autres partagent cette place.
corrected = J'ai corrigé { $written } en { $meant }.
unsure = Je ne suis pas sûr de cette réponse. Vérifiez comment je l'ai obtenue.
unsure-because = Je ne suis pas sûr de cette réponse : { $cause }.
two-readings = Je peux le comprendre de deux façons, qui donnent des réponses différentes.
other-reading = L'autre lecture :
marked-wrong = Vous avez déjà marqué cette réponse comme fausse.
source-read-only = Je ne peux pas modifier cette source. Elle est ici en lecture seule, je peux donc seulement répondre à des questions.
source-help = Je peux répondre à des questions sur cette source ({ $tables }).
source-tables = Les tables sont : { $names }.
source-columns = Les colonnes de { $name } :
types = Les types d’entité sont : { $names }.
properties = Les propriétés de { $name } :
mandatory = obligatoire

outline = Comment je l'ai obtenu :
outline-saved = J'ai utilisé l'exemple enregistré "{ $question }".
outline-tables = Tables : { $items }
outline-filters = Filtres : { $items }
outline-groups = Groupes : { $items }
outline-order = Ordre : { $items }
outline-limit = Les premiers : { $items }
outline-either = { $one } ou { $other }
outline-empty = { $name } est vide
outline-not-empty = { $name } n'est pas vide
outline-count = nombre
outline-sum = somme de { $name }
outline-average = moyenne de { $name }
outline-lowest = minimum de { $name }
outline-highest = maximum de { $name }
outline-year = année de { $name }
outline-month = mois de { $name }
outline-today = aujourd'hui

result = Voici le résultat.
cut-short = … (interrompu)
no-query = Je n’ai pas pu écrire de requête pour cela. { $cause }
gave-up = Je n’y suis pas parvenu, et rien n’a été modifié. Essayez d’autres mots.
unfinished = Je ne suis pas allé au bout : cette proposition ne couvre peut-être qu’une partie de votre demande.
nothing-changed = Cette réponse ne modifie rien.
unfounded = Ces valeurs ne viennent ni de votre message ni des données, vérifiez-les : { $things }.

stage-waiting = En attente du modèle…
stage-understanding = Lecture de votre message…
stage-retrieving = Recherche des noms et des valeurs…
stage-writing = Écriture d’une instruction…
stage-checking = Vérification de l’instruction…
stage-correcting = Correction de l’instruction…
stage-comparing = Vérification d'une autre façon…
stage-wording = Rédaction de la réponse…
stage-thinking = Réflexion…
stage-reading = Lecture de vos données…
stage-previewing = Aperçu d’une modification…

typed-too-many-digits = Un nombre a au plus 15 chiffres.
typed-thousands-or-fraction = Est-ce { $thousands } ou { $decimal } ? Écrivez l’un des deux.
typed-no-number = Ce n’est pas un nombre.

log = Le journal des appels compte { $count } entrées de ce genre.
report-requests = { $days } : { $total } requêtes, dont { $failed } en échec.
report-use = Une question a pris { $median } ms en médiane. Jetons : { $tokens }, et { $month } ce mois-ci.
report-answers = Réponses : { $high } sûres, { $low } incertaines, { $right } marquées justes, { $wrong } marquées fausses.
report-proposals = Propositions : { $proposed } faites, { $confirmed } confirmées, { $rejected } refusées, { $undone } annulées.
apis = API publiées : { $count }.
api-change = Je propose cette modification de l’API { $path }.
api-parameters = Je ne peux pas donner de paramètre à une API. Demandez-moi de publier la requête telle quelle, puis ajoutez le paramètre sur la page des API publiées.
task-undo = Annuler ceci : { $what }
task-pin = Épingler "{ $title }" à vos questions enregistrées
task-pin-shared = Épingler "{ $title }" aux questions enregistrées de tous les membres
task-pin-again = Elle remplace celle qui porte ce titre
task-unpin = Retirer "{ $title }" des questions enregistrées
task-revoke = Révoquer la clé de l'application { $app } émise le { $time }
task-every-member = tous les membres
task-source-allow = Donner l'accès à la source { $source } à : { $who }
task-source-deny = Retirer l'accès à la source { $source } à : { $who }
task-forget = Oublier le sens de { $word }
task-change-key = La clé de l'application { $app } émise le { $time } ne vaudra que pour : { $paths }
task-teach = Enseigner le mot { $word }
task-teach-again = Remplacer le sens de { $word }
task-key = Donner à l’application { $app } une nouvelle clé, qui lit avec vos droits, pour : { $paths }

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
