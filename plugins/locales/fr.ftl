create-entity = Créer { $type }
create-entity-under = Créer { $type } sous "{ $parent }"
create-each = Créer des fiches { $type } ({ $count } en tout)
update-entity = Modifier "{ $name }" : { $values }
update-entities = Modifier chaque { $type } avec { $filter } ({ $count } en tout) : { $values }
update-each = Modifier { $properties } de { $names } ({ $count } en tout)
delete-each = Supprimer { $names } ({ $count } en tout)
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
add-condition = Exiger de chaque entité de "{ $type }" : { $condition }
remove-condition = Ne plus exiger de chaque entité de "{ $type }" : { $condition }
change-property = Modifier la propriété "{ $property }" de "{ $type }" : { $changes }
change-property-empty = Entités qui n’ont pas encore de valeur : { $count }
merge-entities = Fusionner { $duplicates } avec "{ $name }", qui reste
merge-entities-administrator = "{ $name }" devient administrateur
merge-entities-conflicts = Ces valeurs contredisent les siennes et sont perdues : { $values }
merge-entities-rights = Leurs rôles, droits et propriétés passent à "{ $name }". Leurs mots de passe, clés et agents cessent de fonctionner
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
install-plugin = Installer l’extension "{ $name }", version { $version }
upgrade-plugin = Mettre à jour l’extension "{ $name }" de la version { $from } à { $version }
uninstall-plugin = Désinstaller l’extension "{ $name }". Ses données restent et ne sont plus protégées
configure-plugin = Modifier les réglages de l’extension "{ $name }" : { $settings }
