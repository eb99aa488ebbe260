### Model-translated from en.ftl. No native speaker has checked it.

## A proposal

propose = Propongo lo siguiente:
not-applied = No se aplica nada hasta que lo confirmes.
bulk-reach = Afecta a { $count }: { $rows }.
waiting-dropped = Ya no se propone: { $change }
how-to-confirm = El texto escrito nunca confirma un cambio. Usa los botones de la propuesta para confirmarla o rechazarla. No hice nada con este mensaje.
how-to-undo = Usa los botones de la propuesta: recházala si está pendiente o deshazla si ya se aplicó. En el terminal, escribe /undo.
noted = Entendido. ¿Qué quieres hacer ahora?
help = No he propuesto nada. Puedo responder preguntas sobre tus datos ({ $types }) y proponer cambios en sus entidades, propiedades y tipos.
too-long = Es demasiado largo para el modelo. Acórtalo o pídelo por partes.

## What was not done, and why

no-answer = No tengo una respuesta fiable: { $cause }. Prueba con otras palabras o por partes.
no-change = Hay un cambio que no he propuesto: { $cause }.
cause-invalid = no pude escribir una consulta que encaje con tus tablas
cause-no-table = no hay ninguna tabla { $name }
cause-no-column = no hay ninguna columna { $name }
cause-no-join = no sé cómo se relacionan { $one } y { $other }
cause-no-value = no encontré "{ $text }" en { $column }
cause-not-allowed = "{ $text }" no está entre los valores permitidos: { $values }
cause-repeated = mi consulta contaría { $column } varias veces
cause-contradiction = no pude combinar los valores de { $column }
cause-unused = no entendí qué significa { $thing }
cause-exists = "{ $name }" ya existe
cause-unsure-deletion = no sé si quieres eliminar { $names }
cause-unsure-rows = no sé a qué entidades de { $table } te refieres
cause-one-of-many = has nombrado "{ $name }", y esto se aplicaría a todas las entidades de su tipo
cause-no-rows = nada coincide ({ $rows })
cause-too-many = afectaría a más de { $limit } entidades; acótalo
cause-unwritable = { $property } es un valor calculado o de solo lectura
cause-formula = no pude escribir la fórmula de { $property }
cause-unsupported = no puedo eliminar ni renombrar un tipo, ni cambiar así sus propiedades
cause-not-offered = ese tipo de tarea no se ofrece en esta conversación
refused = No puedo proponerlo. { $cause }.
unchanged = No hay nada que cambiar en { $names }: ya es así.
exists-instead = "{ $name }" ya existe, así que se modifica y no se añade otro.
left-alone = Dejé { $property } como está, porque no encontré su valor en tu mensaje.
not-computed = Dejé { $property } como está donde falta un valor para calcularlo.
unchecked = Esto no depende de { $property }.
unused = No hice nada con esta parte de tu mensaje: { $things }.
substituted = No encontré "{ $typed }" y tomé "{ $stored }" en su lugar.

## Questions to the person

ask-which = ¿A cuál te refieres: { $choices }?
ask-merge = ¿Qué dos hay que fusionar y cuál se queda? Indica sus nombres completos.
ask-value = ¿Qué valor debe tener { $property }?
ask-reading = ¿{ $typed } significa { $one } o { $other }?
ask-day = { $typed } no es una fecha real. ¿A qué día te refieres?

## An answer

found = Encontré { $count }:
found-none = No encontré nada.
found-more = … y { $count } más
no-value = sin valor
tie = Comparten el primer puesto.
source-read-only = No puedo cambiar esta fuente. Aquí es de solo lectura, así que solo puedo responder preguntas sobre ella.
source-help = Puedo responder preguntas sobre esta fuente ({ $tables }).
source-tables = Las tablas son: { $names }.
source-columns = Las columnas de { $name }:
types = Los tipos de entidad son: { $names }.
properties = Las propiedades de { $name }:
mandatory = obligatorio

## How an answer was got

how = Cómo lo obtuve: { $way }.
how-saved = con el ejemplo guardado "{ $question }"
how-from = de
how-no-table = sin ninguna tabla
how-with = con
how-except = pero no
how-intersect = que también son
how-union = junto con
how-where = donde
how-groups = por cada
how-having = solo si
how-order = ordenado por
how-ascending = de menor a mayor
how-descending = de mayor a menor
how-offset = omitiendo
how-limit = los primeros
how-and = y
how-or = o
how-not = no
how-is = es
how-is-not = no es
how-like = como
how-below = menor que
how-above = mayor que
how-at-most = como máximo
how-at-least = como mínimo
how-among = uno de
how-within = del intervalo
how-exists = hay una fila
how-exists-not = no hay ninguna fila
how-empty = vacío
how-rows = filas
how-distinct = distintos
how-if = si
how-otherwise = si no
how-over = sobre
how-count = el número de
how-sum = la suma de
how-average = el promedio de
how-lowest = el mínimo de
how-highest = el máximo de
how-today = hoy
how-year = el año de
how-month = el mes de
how-day = el día de

## Requests that a model is shown as examples, with a database's labels

example-define = A { $table } le falta un campo, para un comentario
example-count = ¿Cuántos registros de { $table } hay?
example-delete = Elimina { $table } Beta
example-define-date = Añade una fecha de fin al tipo { $table }
example-create = Añade { $table } Alpha, con { $property } 8
example-ask = ¿Qué { $table } tiene { $property } mayor que 5?
example-update = Ahora Alpha tiene { $property } 12

## Native mode

result = Este es el resultado.
cut-short = … (interrumpido)
no-query = No pude escribir una consulta para eso. { $cause }
gave-up = No lo conseguí y no se ha cambiado nada. Prueba con otras palabras.
unfinished = No llegué al final, así que la propuesta quizá cubra solo una parte de lo que pediste.
nothing-changed = Esta respuesta no cambia nada.
unfounded = Estos valores no vienen de tu mensaje ni de los datos, así que revísalos: { $things }.

## What a turn is busy with

stage-waiting = Esperando al modelo…
stage-understanding = Leyendo tu mensaje…
stage-retrieving = Buscando nombres y valores…
stage-writing = Escribiendo una sentencia…
stage-checking = Comprobando la sentencia…
stage-correcting = Corrigiendo la sentencia…
stage-thinking = Pensando…
stage-reading = Leyendo tus datos…
stage-previewing = Preparando la vista previa de un cambio…

## The built-in operations

create-entity = Crear { $type }
create-entity-under = Crear { $type } bajo "{ $parent }"
update-entity = Actualizar "{ $name }": { $values }
update-entities = Actualizar cada { $type } con { $filter } ({ $count } en total): { $values }
update-each = Actualizar { $properties } de { $names } ({ $count } en total)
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
change-property = Cambiar la propiedad "{ $property }" de "{ $type }": { $changes }
change-property-empty = Entidades que aún no tienen valor: { $count }
merge-entities = Fusionar { $duplicates } con "{ $name }", que se conserva
merge-entities-conflicts = Estos valores contradicen los suyos y se pierden: { $values }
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

## The tools for administrators

log = El registro de llamadas tiene { $count } entradas así.
report-requests = { $days }: { $total } solicitudes, de las que fallaron { $failed }.
report-use = La mediana de una pregunta fue de { $median } ms. Tokens: { $tokens }, y { $month } este mes.
report-proposals = Propuestas: { $proposed } hechas, { $confirmed } confirmadas, { $rejected } rechazadas, { $undone } deshechas.
apis = API publicadas: { $count }.
api-change = Propongo este cambio en la API de { $path }.

## Dates

day = { $day } de { $month ->
    [jan] enero
    [feb] febrero
    [mar] marzo
    [apr] abril
    [may] mayo
    [jun] junio
    [jul] julio
    [aug] agosto
    [sep] septiembre
    [oct] octubre
    [nov] noviembre
   *[dec] diciembre
    } de { $year }
