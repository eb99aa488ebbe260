create-entity = Crear { $type }
create-entity-under = Crear { $type } bajo "{ $parent }"
create-each = Crear registros de { $type } ({ $count } en total)
update-entity = Actualizar "{ $name }": { $values }
update-entities = Actualizar cada { $type } con { $filter } ({ $count } en total): { $values }
update-each = Actualizar { $properties } de { $names } ({ $count } en total)
delete-each = Eliminar { $names } ({ $count } en total)
delete-entity = Eliminar { $type } "{ $name }"
delete-entity-referrers = Entidades que pierden una referencia: { $count }
delete-entity-children = Entidades hijas que pierden su padre: { $count }
delete-person = Lo que solo pertenece a esa persona pasa a ser tuyo
delete-property = Quitar { $property } "{ $value }" de "{ $name }"
move-entity = Mover "{ $name }" bajo "{ $parent }"
set-access = Cambiar el acceso a "{ $name }": { $changes }
type-access = { $role ->
    [viewer] { $name } podrá leer todas las entidades de tipo "{ $type }", también las futuras
    [editor] { $name } podrá leer, añadir y cambiar todas las entidades de tipo "{ $type }", también las futuras
    [owner] { $name } podrá leer, añadir, cambiar y eliminar todas las entidades de tipo "{ $type }", cambiar ese tipo y asignar sus roles
   *[none] { $name } pierde su rol en "{ $type }". Los derechos sobre entidades concretas se mantienen
}
type-access-own = Las que son tuyas ({ $count }) se comparten con todos los que tengan un rol en ese tipo
type-access-others = Las que no son tuyas ({ $count }) no se comparten con esto
type-access-first = Desde ahora solo sus editores pueden añadirlas, y los administradores ven todo lo que abarcan los roles
rename-property = Cambiar el nombre de la propiedad "{ $property }" de "{ $type }" a "{ $name }". Valores que la siguen: { $count }
rename-type = Cambiar el nombre del tipo "{ $type }" a "{ $name }"
remove-property = Quitar la propiedad "{ $property }" de "{ $type }". Valores que se pierden: { $count }, en entidades: { $entities }
add-condition = Exigir a cada entidad de "{ $type }": { $condition }
remove-condition = Dejar de exigir a cada entidad de "{ $type }": { $condition }
change-property = Cambiar la propiedad "{ $property }" de "{ $type }": { $changes }
change-property-empty = Entidades que aún no tienen valor: { $count }
merge-entities = Fusionar { $duplicates } con "{ $name }", que se conserva
merge-entities-administrator = "{ $name }" pasa a ser administrador
merge-entities-conflicts = Estos valores contradicen los suyos y se pierden: { $values }
merge-entities-rights = Sus roles, derechos y propiedades pasan a "{ $name }". Sus contraseñas, claves y agentes dejan de funcionar
create-entity-type = Crear el tipo de entidad "{ $name }"
add-property = Añadir la propiedad "{ $name }"{ $formula } ({ $kind ->
    [number] número
    [boolean] sí/no
    [reference] referencia
    [date] fecha
    [datetime] instante
    [file] archivo
    [counter] contador
    [formula] fórmula
   *[text] texto
    }) al tipo "{ $type }"
install-plugin = Instalar el complemento "{ $name }", versión { $version }
upgrade-plugin = Actualizar el complemento "{ $name }" de la versión { $from } a la { $version }
uninstall-plugin = Desinstalar el complemento "{ $name }". Sus datos se conservan y dejan de estar protegidos
configure-plugin = Cambiar los ajustes del complemento "{ $name }": { $settings }
