### Model-translated from en.ftl. No native speaker has checked it.

propose = Propongo lo siguiente:
revised = Has corregido la propuesta así:
not-applied = No se aplica nada hasta que lo confirmes.
bulk-reach = Afecta a { $count }: { $rows }.
waiting-dropped = Ya no se propone: { $change }
waiting-stale = Ya no se propone, porque los datos han cambiado: { $change }
waiting-narrowed = Ahora se propone solo en parte: { $change }
how-to-confirm = El texto escrito nunca confirma un cambio. Usa los botones de la propuesta para confirmarla o rechazarla. No hice nada con este mensaje.
how-to-undo = Usa los botones de la propuesta: recházala si está pendiente o deshazla si ya se aplicó. En el terminal, escribe /undo.
noted = Entendido. ¿Qué quieres hacer ahora?
help = No he propuesto nada. Puedo responder preguntas sobre tus datos ({ $types }) y proponer cambios en sus entidades, propiedades y tipos.
too-long = Es demasiado largo para el modelo. Acórtalo o pídelo por partes.

no-answer = No tengo una respuesta fiable: { $cause }. Prueba con otras palabras o por partes.
no-change = Hay un cambio que no he propuesto: { $cause }.
cause-invalid = no pude escribir una consulta que encaje con tus tablas
cause-no-table = no hay ninguna tabla { $name }
cause-no-column = no hay ninguna columna { $name }
cause-no-join = no sé cómo se relacionan { $one } y { $other }
cause-no-value = no encontré "{ $text }" en { $column }
cause-not-allowed = "{ $text }" no está entre los valores permitidos: { $values }
cause-repeated = mi consulta contaría { $column } varias veces
cause-single-rows = mi consulta cuenta las filas de { $table } de una en una
cause-unasked-date = supuse la fecha { $date }, que no se había indicado
cause-period = mi consulta puede omitir algunos días de { $column }
cause-unused = no entendí qué significa { $thing }
cause-exists = "{ $name }" ya existe
cause-unsure-deletion = no sé con certeza si quieres eliminar un registro entero de { $table }
cause-unsure-rows = no sé a qué entidades de { $table } te refieres
cause-one-of-many = has nombrado "{ $name }", y esto se aplicaría a todas las entidades de su tipo
cause-no-rows = nada coincide ({ $rows })
cause-not-offered = ese tipo de tarea no se ofrece en esta conversación
refused = No puedo proponerlo. { $cause }.
held-back = También he dejado fuera lo que va con eso.
unchanged = No hay nada que cambiar en { $names }: ya es así.
nothing-to-remove = { $names } no tiene ese valor, así que no se quita nada.
left-alone = Dejé { $property } como está, porque no encontré su valor en tu mensaje.
unused = No hice nada con esta parte de tu mensaje: { $things }.
substituted = No encontré "{ $typed }" y tomé "{ $stored }" en su lugar.

ask-which = ¿A cuál te refieres: { $choices }?
ask-intent = ¿Es esto lo que quieres? Responde que sí, o dilo con otras palabras.
ask-merge = ¿Qué dos hay que fusionar y cuál se queda? Indica sus nombres completos.
ask-value = ¿Qué valor debe tener { $property }?
ask-reading = ¿{ $typed } significa { $one } o { $other }?
ask-day = { $typed } no es una fecha real. ¿A qué día te refieres?

found = Encontré { $count }:
found-none = No encontré nada.
found-more = … y { $count } más
no-value = sin valor
tie = Hay otros en ese mismo puesto.
corrected = Corregí { $written } por { $meant }.
unsure = No estoy seguro de esta respuesta. Conviene revisar cómo la obtuve.
unsure-because = No estoy seguro de esta respuesta: { $cause }.
two-readings = Puedo entenderlo de dos maneras, y dan respuestas distintas.
other-reading = La otra lectura:
marked-wrong = Esta respuesta ya se marcó como incorrecta.
source-read-only = No puedo cambiar esta fuente. Aquí es de solo lectura, así que solo puedo responder preguntas sobre ella.
source-help = Puedo responder preguntas sobre esta fuente ({ $tables }).
source-tables = Las tablas son: { $names }.
source-columns = Las columnas de { $name }:
types = Los tipos de entidad son: { $names }.
properties = Las propiedades de { $name }:
mandatory = obligatorio

outline = Cómo lo obtuve:
outline-saved = Usé el ejemplo guardado "{ $question }".
outline-tables = Tablas: { $items }
outline-filters = Filtros: { $items }
outline-groups = Grupos: { $items }
outline-order = Orden: { $items }
outline-limit = Los primeros: { $items }
outline-either = { $one } o { $other }
outline-empty = { $name } está vacío
outline-not-empty = { $name } no está vacío
outline-count = recuento
outline-sum = suma de { $name }
outline-average = media de { $name }
outline-lowest = mínimo de { $name }
outline-highest = máximo de { $name }
outline-year = año de { $name }
outline-month = mes de { $name }
outline-today = hoy

result = Este es el resultado.
cut-short = … (interrumpido)
no-query = No pude escribir una consulta para eso. { $cause }
gave-up = No lo conseguí y no se ha cambiado nada. Prueba con otras palabras.
unfinished = No llegué al final, así que la propuesta quizá cubra solo una parte de lo que pediste.
nothing-changed = Esta respuesta no cambia nada.
unfounded = Estos valores no vienen de tu mensaje ni de los datos, así que revísalos: { $things }.

stage-waiting = Esperando al modelo…
stage-understanding = Leyendo tu mensaje…
stage-retrieving = Buscando nombres y valores…
stage-writing = Escribiendo una sentencia…
stage-checking = Comprobando la sentencia…
stage-correcting = Corrigiendo la sentencia…
stage-comparing = Comprobándolo de otra manera…
stage-wording = Redactando la respuesta…
stage-thinking = Pensando…
stage-reading = Leyendo tus datos…
stage-previewing = Preparando la vista previa de un cambio…

typed-too-many-digits = Un número tiene como máximo 15 cifras.
typed-thousands-or-fraction = ¿Es { $thousands } o { $decimal }? Escribe uno de los dos.
typed-no-number = Eso no es un número.

log = El registro de llamadas tiene { $count } entradas así.
report-requests = { $days }: { $total } solicitudes, de las que fallaron { $failed }.
report-use = La mediana de una pregunta fue de { $median } ms. Tokens: { $tokens }, y { $month } este mes.
report-answers = Respuestas: { $high } seguras, { $low } dudosas, { $right } marcadas como correctas, { $wrong } como incorrectas.
report-proposals = Propuestas: { $proposed } hechas, { $confirmed } confirmadas, { $rejected } rechazadas, { $undone } deshechas.
apis = API publicadas: { $count }.
api-change = Propongo este cambio en la API de { $path }.
api-parameters = No puedo dar un parámetro a una API. Pídeme que publique la consulta tal como está y añade el parámetro en la página de las API publicadas.
task-undo = Deshacer esto: { $what }
task-pin = Fijar "{ $title }" en tus preguntas guardadas
task-pin-shared = Fijar "{ $title }" en las preguntas guardadas de todos los miembros
task-pin-again = Sustituye a la que tiene ese título
task-unpin = Quitar "{ $title }" de las preguntas guardadas
task-revoke = Revocar la clave de la aplicación { $app } emitida el { $time }
task-every-member = todos los miembros
task-source-allow = Dar acceso a la fuente { $source } a: { $who }
task-source-deny = Quitar el acceso a la fuente { $source } a: { $who }
task-forget = Olvidar el significado de { $word }
task-change-key = La clave de la aplicación { $app } emitida el { $time } servirá solo para: { $paths }
task-teach = Enseñar la palabra { $word }
task-teach-again = Sustituir el significado de { $word }
task-key = Dar a la aplicación { $app } una clave nueva, que lee con tus derechos, para: { $paths }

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
