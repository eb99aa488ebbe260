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

## The console. It reads each of these as one line, with plain values.

ui-a-number-has-at = Un número tiene como máximo 15 cifras.
ui-a-plugin-failed = Falló un complemento
ui-a-published-api-is = Una API publicada es una consulta guardada que pueden llamar los programas.
ui-a-right-was-missing = Faltaba un permiso
ui-a-small-machine-can = Una máquina pequeña puede tardar un minuto. Puedes salir de esta página.
ui-a-viewer-reads-every = Un lector lee todas las entidades de un tipo. Un editor también las añade y las cambia. Un propietario también las elimina, cambia el tipo y da roles. Un rol se suma a los permisos sobre entidades concretas, como las que ha creado la persona.
ui-access = Acceso
ui-add = Añadir
ui-add-a-comment-field = Añade un campo de comentario a { $things }
ui-add-a-language = Añadir un idioma
ui-add-a-postgresql-or = Añade una base de datos PostgreSQL o MySQL para hacerle preguntas. Nunca se modifica.
ui-add-a-source = Añadir una fuente
ui-add-a-value = Añadir un valor
ui-add-the-filter = Añadir el filtro
ui-add-under-it = Añadir dentro
ui-administration = Administración
ui-administrator = Administrador
ui-administrators = Administradores
ui-administrators-manage-all-people = Los administradores gestionan a todas las personas, pueden restablecer cualquier contraseña y ven todos los tipos con roles.
ui-after = Después
ui-after-the-file = como el archivo
ui-agent-source = Agente { $source }
ui-agents = Agentes
ui-agents-and-apps = Agentes y aplicaciones
ui-all = Todo
ui-all-its-values = Todos sus valores
ui-all-or-nothing = Todo o nada
ui-allowed = Permitido
ui-an-administrator-has-locked = Un administrador te ha bloqueado.
ui-an-agent-is-an = Un agente es un cliente de IA que usa esta base de datos por MCP.
ui-an-app-is-a = Una aplicación es un programa que solo puede llamar a las API que le concedas.
ui-answer-the-questions-below = Responde primero a las preguntas de abajo.
ui-api-development = Desarrollo de API
ui-api-key-or-token = Clave de API o token
ui-app-source = Aplicación { $source }
ui-applied = Aplicado
ui-apply = Aplicar
ui-apply-again-to-finish = Aplica de nuevo para terminar
ui-apps = Aplicaciones
ui-apps-with-their-key = Aplicaciones, con su clave
ui-ask-about-your-data = Pregunta por tus datos o pide un cambio
ui-ask-again-for-a = Pide una propuesta nueva.
ui-ask-or-describe-a = Pregunta o describe un cambio
ui-ask-something-in-the = Pregunta algo en el chat y fija la respuesta. Estará aquí, siempre con las cifras de hoy.
ui-ask-the-operator-to = Pide al operador que suba el límite.
ui-automatic = (automático)
ui-before = Antes
ui-call = Llamada
ui-call-log = Registro
ui-calls-in-a-minute = Llamadas por minuto
ui-cancel = Cancelar
ui-change = Cambiar
ui-change-applied = Cambio aplicado
ui-change-the-selected-count = Cambiar la selección ({ $count })
ui-change-the-url = Cambiar la URL
ui-changed = cambiadas
ui-changes = Cambios
ui-chart-of-subject = Gráfico de { $subject }
ui-check-and-save = Comprobar y guardar
ui-check-that-it-is = Comprueba que está en marcha e inténtalo de nuevo.
ui-check-the-file = Comprobar el archivo
ui-checking = Comprobando
ui-choose-one-from-the = Elige de la lista.
ui-claude-code-mcp-json = Claude Code (.mcp.json) y Cursor (mcp.json)
ui-close = Cerrar
ui-code = Código
ui-column = Columna
ui-columns = Columnas
ui-columns-that-can-be = Columnas legibles
ui-condition = Condición
ui-confirmed-confirmed-rejected-discarded = Confirmadas: { $confirmed }, descartadas: { $rejected }, deshechas: { $undone }
ui-connect = Conectar
ui-contains = contiene
ui-continue-with-openid = Continuar con { $openid }
ui-conversation = Conversación
ui-conversations = Conversaciones
ui-copied = Copiado
ui-copy = Copiar
ui-copy-this-key-now = Copia esta clave ahora. No se volverá a mostrar.
ui-count = Cantidad
ui-created = creado
ui-credential = Credencial
ui-csv-xlsx-or-sqlite = Archivo CSV, XLSX o SQLite
ui-dark = Oscuro
ui-data = Datos
ui-data-editing = Edición de datos
ui-data-questions = Preguntas sobre datos
ui-database = Base de datos
ui-day-month-year = día, mes, año
ui-definitions = Definiciones
ui-delete = Eliminar
ui-delete-this-conversation-applied = ¿Eliminar esta conversación? Los cambios aplicados se mantienen.
ui-demote = Degradar
ui-description = Descripción
ui-did-you-mean-similar = ¿Querías decir «{ $similar }»?
ui-disable = Bloquear
ui-disabled = Bloqueado
ui-disabled-words = bloqueado
ui-discard = Descartar
ui-discarded = Descartado
ui-download-all-rows-as = Descargar todas las filas, tal como están ahora
ui-download-csv = Descargar CSV
ui-download-the-refused-rows = Descargar las filas rechazadas
ui-e-mail = Correo
ui-e-mail-or-name = Correo o nombre
ui-edit = Editar
ui-edit-label = Editar { $label }
ui-edit-the-entry = Editar la entrada
ui-editor = editor
ui-enable = Desbloquear
ui-encoding-of-a-csv = Codificación del CSV
ui-entity = Entidad
ui-every-member = Todos los miembros
ui-example = Ejemplo
ui-execution = Ejecución
ui-expander = ampliador
ui-expired-ask-again-if = Caducado. Pídelo de nuevo si aún lo quieres
ui-export-csv = Exportar CSV
ui-export-xlsx = Exportar XLSX
ui-failed = Fallido
ui-failures = Fallos
ui-file = Archivo
ui-filter = Filtro
ui-for-the-type = para el tipo
ui-from = Desde
ui-from-an-address-that = Desde una dirección no permitida
ui-general = General
ui-give-this-role = ¿Dar este rol?
ui-given-on-this-entity = Dado en esta entidad
ui-go-back = Volver
ui-go-on = Continuar
ui-header = Cabecera
ui-header-row = Fila de encabezado
ui-hidden-from-them-whatever = Oculto, sean cuales sean sus otros permisos
ui-hidden-or-deleted = (oculto o eliminado)
ui-high-risk = Riesgo alto
ui-highest = máximo
ui-history = Historial
ui-history-is-for-those = El historial es para quienes tienen un permiso. Pídelo a un propietario.
ui-how-many-things-are = Muestra el número de { $things } por { $property }
ui-i-have-a-password = Ya tengo contraseña
ui-import = Importar
ui-import-the-other-rows = ¿Importar las demás filas?
ui-import-them = Importarlas
ui-imported = Importado
ui-importing = Importando
ui-in-all-count = En total: { $count }
ui-in-production-which-mcp = En producción, necesario para MCP
ui-inbox = Bandeja
ui-inherited-from = Heredado de
ui-inherits-rights = hereda permisos
ui-invitation-link = Enlace de invitación
ui-invite = Invitar
ui-invite-name-or-reset = Invitar a { $name } o restablecer su contraseña
ui-invited = Invitado
ui-is = es
ui-is-empty = está vacío
ui-is-not = no es
ui-is-not-empty = no está vacío
ui-is-that-thousands-or = ¿Es { $thousands } o { $decimal }? Escribe uno de los dos.
ui-issue-a-key = Emitir una clave
ui-issued = Emitida
ui-it-acts-with-your = Actúa con tus permisos. Lo que propone espera en tu bandeja.
ui-it-has-been-deleted = Se ha eliminado o está oculto para ti.
ui-it-is = Lo es
ui-it-is-public-so = Es pública, así que los demás ven sus propiedades públicas.
ui-it-is-shared-so = Está compartida, así que los demás miembros ven sus propiedades compartidas.
ui-its-account-can-write = Su cuenta puede escribir
ui-its-apis-are-mcp = Sus API son también herramientas MCP
ui-its-name-as-an = Su nombre como herramienta MCP
ui-keep-track-of-suppliers = Queremos registrar proveedores con nombre y teléfono
ui-key = Clave
ui-kind = Clase
ui-kind-mapping = clase
ui-knock-on-effects = Efectos derivados
ui-label = Etiqueta
ui-language = Idioma
ui-leave-it-empty-to = Déjalo vacío para borrar la propiedad.
ui-left-out = se omite
ui-left-out-mapping = Se omite
ui-light = Claro
ui-list = lista
ui-live = Activa
ui-loading = Cargando…
ui-lock-out = Bloquear
ui-lock-out-name = ¿Bloquear a { $name }?
ui-make-name-an-administrator = ¿Hacer administrador a { $name }?
ui-make-the-link = Crear el enlace
ui-mandatory = obligatorio
ui-mcp-address = Dirección MCP
ui-median-reply = Respuesta mediana
ui-members-with-their-own = Miembros, con sus propios permisos
ui-menu = Menú
ui-message = Mensaje
ui-metric = Métrica
ui-missing-or-hidden = No existe o está oculto
ui-model = Modelo
ui-month-day-year = mes, día, año
ui-name = Nombre
ui-name-is-locked-out = { $name } ya no tiene acceso. Entidades que pasaron al sucesor: { $handedOver }.
ui-new = nuevo
ui-new-agent = Nuevo agente
ui-new-api = Nueva API
ui-new-app = Nueva aplicación
ui-new-chat = Nuevo chat
ui-new-credential = Nueva credencial
ui-new-entity = Nueva entidad
ui-new-entry = Nueva entrada
ui-new-import = nuevas
ui-new-invitation = Nueva invitación
ui-new-label = Nuevo: { $label }
ui-new-password-of-at = Nueva contraseña, de al menos 10 caracteres
ui-new-type = Nuevo tipo
ui-next = Siguiente
ui-no = no
ui-no-access = sin acceso
ui-no-answer-came-finding = No llegó respuesta. Averiguando qué ha pasado…
ui-no-answer-could-be = Ninguna respuesta era fiable
ui-no-calls-match-widen = Ninguna llamada coincide. Amplía los filtros o pregunta algo en el chat.
ui-no-changes = Sin cambios
ui-no-limit = sin límite
ui-no-name = (sin nombre)
ui-no-password-or-forgotten = ¿No tienes contraseña o la olvidaste? Pide una invitación a un administrador. El operador la obtiene con
ui-no-role = sin rol
ui-nobody-else-can-see = Nadie más puede verla, salvo su nombre donde algo la referencia.
ui-none-every-row-is = ninguna: cada fila es nueva
ui-normal-risk = Riesgo normal
ui-not-found = No encontrado
ui-not-invited = Sin invitar
ui-not-written = no se escribe
ui-nothing-is-applied-yet = Aún no se ha aplicado nada. Espera hasta { $until }
ui-nothing-is-imported-yet = Aún no se ha importado nada
ui-nothing-is-waiting-when = No hay nada pendiente. Cuando un agente tuyo pida un cambio por MCP, lo revisarás aquí.
ui-nothing-matches = Nada coincide.
ui-nothing-matches-try-fewer = Nada coincide. Prueba con menos palabras o filtros.
ui-nothing-was-applied = No se aplicó nada
ui-off = Inactiva
ui-older-conversations = Conversaciones anteriores
ui-only-from-these-addresses = Solo desde estas direcciones
ui-operations = Operación
ui-our-data = Nuestros datos
ui-outcome = Resultado
ui-overview = Resumen
ui-owner = propietario
ui-partly-applied = Aplicado en parte
ui-password = Contraseña
ui-path = Ruta
ui-people = Personas
ui-person = Persona
ui-pin = Fijar
ui-pinned-to-saved-questions = Fijada en Preguntas guardadas
ui-previous = Anterior
ui-problem = Problema
ui-problems = Problemas
ui-promote = Ascender
ui-property = Propiedad
ui-property-mapping = propiedad
ui-proposals = Propuestas
ui-proposes = Propone
ui-publish-an-api-first = Publica primero una API a la que pueda llamar.
ui-publish-the-api-path = Publicar la API { $path }
ui-published-apis = API publicadas
ui-question = Pregunta
ui-reading = lectura
ui-reason = Motivo
ui-referred-to-by = La referencian
ui-refused = rechazadas
ui-rejection = Rechazo
ui-remove = Quitar
ui-remove-the-api-path = Quitar la API { $path }
ui-remove-the-filter = Quitar el filtro
ui-remove-this-api-what = ¿Quitar esta API? Lo que la llama dejará de funcionar.
ui-remove-this-app-and = ¿Quitar esta aplicación y revocar todas sus claves?
ui-remove-this-entry = ¿Quitar esta entrada?
ui-remove-this-saved-question = ¿Quitar esta pregunta guardada?
ui-remove-this-source-its = ¿Quitar esta fuente? Su base de datos no se toca.
ui-replaced-by-a-newer = Sustituido por una propuesta más reciente
ui-review-this-change = Revisa este cambio
ui-revoke = Revocar
ui-revoke-this-key-what = ¿Revocar esta clave? Lo que la usa dejará de funcionar.
ui-right = Permiso
ui-role-on-the-type = Rol en el tipo
ui-roles = Roles
ui-row = Fila
ui-rows = Filas
ui-rules = Reglas
ui-save = Guardar
ui-saved = Guardado
ui-saved-question = Pregunta guardada
ui-saved-questions = Preguntas guardadas
ui-scenario = Escenario
ui-schema-design = Diseño del esquema
ui-search = Buscar
ui-seconds-for-which-a = Segundos que se conserva un resultado
ui-sections = Secciones
ui-see-the-data = Ver los datos
ui-select-all-on-this = Seleccionar todo en esta página
ui-select-name = Seleccionar { $name }
ui-selected-count = Selección: { $count }
ui-semantic-layer = Capa semántica
ui-send = Enviar
ui-send-this-link-to = Envía este enlace a { $name }, que entrará como { $login }. Sirve una vez, hasta { $expiresAt }, y no se volverá a mostrar.
ui-set-the-password-and = Fijar la contraseña y entrar
ui-setting = Ajuste
ui-shared = Compartida
ui-shared-by = compartido por
ui-sharing = visibilidad
ui-should-name-no-longer = ¿Debe { $name } dejar de ser administrador?
ui-show-it-to-every = Mostrarla a todos los miembros, cada uno con sus permisos
ui-show-the-top-things = Muestra el top 5 de { $things } por { $property }
ui-show-these = Mostrar estas
ui-sign-in = Entrar
ui-sign-out = Salir
ui-skipped = Omitido
ui-somebody-has-changed-this = Alguien lo ha cambiado mientras tanto. Guarda de nuevo para sustituir su valor:
ui-source = Fuente
ui-sources = Fuentes
ui-steps = Pasos
ui-stop = Detener
ui-stopped-ask-again-when = Detenido. Pregunta de nuevo cuando quieras.
ui-stopped-before-the-reply = Detenido antes de la respuesta
ui-succeeded = Correcto
ui-success-rate-last-days = Tasa de éxito, últimos 30 días
ui-synonyms-with-commas-between = Sinónimos, separados por comas
ui-system = Sistema
ui-table = Tabla
ui-tables = Tablas
ui-tables-and-people = Tablas y personas
ui-teach-a-term = Enseñar un término
ui-teach-an-example = Enseñar un ejemplo
ui-teach-the-assistant-your = Enseña al asistente tus propias palabras, como «vencido», añadiendo una entrada.
ui-term = Término
ui-text = Texto
ui-that-date-is-not = La fecha no está completa.
ui-that-is-neither-a = Eso no es una clave ni un token.
ui-that-is-not-a = Eso no es un número.
ui-that-key-or-token = Esa clave o token no es válido aquí. Compruébalo e inténtalo de nuevo.
ui-the-address-or-the = La dirección o la contraseña es incorrecta. Usa la dirección con la que te invitaron o, si no había, tu nombre.
ui-the-data-had-changed = Los datos habían cambiado mientras tanto
ui-the-database-could-not = No se pudo llegar a la base de datos
ui-the-hidden-column-lost = La columna oculta { $lost } ya no está. Comprueba si ahora tiene otro nombre.
ui-the-model-failed = El modelo falló
ui-the-model-took-too = El modelo tardó demasiado
ui-the-model-was-busy = El modelo estaba ocupado
ui-the-months-tokens-were = Se habían agotado los tokens del mes
ui-the-provider-has-not = El proveedor no ha iniciado tu sesión
ui-the-refused-refused-rows = Las filas rechazadas ({ $refused }) se omitirán.
ui-the-request-was-not = La petición no era válida
ui-the-server-cannot-be = No se puede llegar al servidor
ui-the-server-failed = El servidor falló
ui-the-source-could-not = No se pudo llegar a la fuente
ui-the-sql-cannot-be = El SQL no se entiende en «{ $word }».
ui-the-sql-did-more = El SQL hacía algo más que leer
ui-the-sql-ends-too = El SQL termina antes de tiempo.
ui-the-sql-had-a = El SQL tenía un error
ui-the-sql-was-too = El SQL era demasiado lento o grande
ui-the-system = El sistema
ui-their-sign-ins-keys = Sus sesiones, claves, agentes y aplicaciones dejan de funcionar al instante. El historial conserva su nombre y puedes desbloquearla después.
ui-theme = Tema
ui-there-are-no-such = Ahora no hay filas así.
ui-there-is-no-column = No existe la columna «{ $column }».
ui-there-is-no-table = No existe la tabla «{ $table }».
ui-there-is-none-that = No hay ninguna que puedas ver. Añade una o pide acceso a un propietario.
ui-there-is-nothing-at = No hay nada en esta dirección, o está oculto para ti. Un propietario puede darte acceso.
ui-there-were-no-calls = No hubo llamadas en los últimos 30 días. Pregunta algo en el chat.
ui-these-are-the-first = Estas son las primeras { $count } filas.
ui-these-entities-cannot-be = Estas entidades no se pueden actualizar y quizá estén ocultas hasta entonces. La causa está en el registro del servidor:
ui-they-sign-in-with = Entra con la dirección de correo
ui-thinking = Pensando…
ui-this-agent-has-been = Este agente ha sido revocado
ui-this-is-a-sample = Esto es una muestra. Cambian { $count } entidades.
ui-this-is-for-the = Esto es para los administradores de la base de datos. Pregunta a uno de ellos.
ui-this-message-got-no = Este mensaje quedó sin respuesta.
ui-this-needs-a-value = Hace falta un valor.
ui-this-went-unanswered-question = Esto quedó sin respuesta: { $question }
ui-time = Tiempo
ui-title = Título
ui-to = Hasta
ui-tokens = Tokens
ui-tokens-by-day = Tokens por día
ui-tokens-this-month = Tokens este mes
ui-too-many-calls-in = Demasiadas llamadas en un minuto
ui-tool = Herramienta
ui-tools = Herramientas
ui-try-again = Reintentar
ui-try-again-in-a = Inténtalo de nuevo en un momento.
ui-try-again-or-have = Inténtalo de nuevo o pide al operador que ejecute abiline doctor.
ui-type = Tipo
ui-type-to-search = Escribe para buscar
ui-type-words = tipo
ui-types = Tipos
ui-unchanged = sin cambios
ui-under = Dentro de
ui-under-it = Contiene
ui-under-words = dentro de
ui-undo = Deshacer
ui-undo-it = Deshacerla
ui-undo-this-import = ¿Deshacer esta importación?
ui-undoing = Deshaciendo
ui-undone = Deshecho
ui-update-by-the-key = Actualizar por la clave
ui-use-a-key-or = Usar una clave o un token
ui-use-an-account-that = Usa una cuenta que solo pueda leer. La URL se guarda cifrada y no se vuelve a mostrar.
ui-use-it = Usar
ui-value = Valor
ui-values = Valores
ui-viewer = lector
ui-what-only-they-own = Lo que solo es suyo pasa, para siempre, a
ui-when = Cuándo
ui-who = Quién
ui-who-calls-it = Quién la llama
ui-who-can-see-it = Quién puede verla
ui-who-may-ask-it = Quién puede consultarla, además de los administradores
ui-who-may-ask-it-sources = Quién puede consultarla
ui-whoever-can-see-what = Quien vea aquello que la contiene también la verá.
ui-why = Por qué
ui-with-the-link-they = Con el enlace elige una contraseña. Si ya tiene una, vale hasta entonces.
ui-writes-at-once = Escribe al instante
ui-year-month-day = año, mes, día
ui-yes = sí
ui-you-are-invited-to = Te han invitado a { $database }.
ui-you-can-see-no = Aún no ves ningún tipo. Describe uno en el chat.
ui-you-have-been-signed = Se ha cerrado tu sesión. Entra de nuevo.
ui-you-have-no-api = No tienes ninguna clave de API. Emite una para entrar con ella más tarde.
ui-you-see-every-change = Ves cada cambio antes de que se aplique.
ui-you-will-sign-in = Entrarás como
ui-your-keys = Tus claves
ui-your-sign-in-has = Tu sesión ha caducado. Entra de nuevo y volverás a donde estabas.
