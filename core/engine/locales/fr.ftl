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
