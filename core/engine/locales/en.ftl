### Abiline's own sentences. Another catalogue falls back on this one.

## A proposal

propose = I propose this:
not-applied = Nothing is applied until you confirm.
bulk-reach = It covers { $count }: { $rows }.
waiting-dropped = No longer proposed: { $change }
how-to-confirm = Typed text never confirms a change. Use the buttons of the proposal to confirm or decline it. I did nothing with this message.
how-to-undo = Use the buttons of the proposal: decline it if it is waiting, or undo it if it has been applied. In the terminal, type /undo.
noted = Noted. What would you like next?
help = I have proposed nothing. I can answer questions about your data ({ $types }), and propose changes to its entities, properties and types.
too-long = That is too long for the model to read. Please shorten it, or ask for one part at a time.

## What was not done, and why

no-answer = I have no answer that I can trust: { $cause }. Try other words, or one part at a time.
no-change = There is a change that I have not proposed: { $cause }.
cause-invalid = I could not write a query that fits your tables
cause-no-table = I looked for a table { $name }, and there is none
cause-no-column = I looked for a column { $name }, and there is none
cause-no-join = I could not tell how { $one } relates to { $other }
cause-no-value = I found no "{ $text }" in { $column }
cause-not-allowed = "{ $text }" is not among the allowed values: { $values }
cause-repeated = my query would count each { $column } many times
cause-contradiction = I could not combine the values of { $column }
cause-unused = I could not work out what { $thing } stands for
cause-exists = "{ $name }" exists already
cause-unsure-deletion = I am not sure that you want { $names } deleted
cause-unsure-rows = I could not tell which of the { $table } entities you mean
cause-one-of-many = you named "{ $name }", and this would apply to every entity of its type
cause-no-rows = nothing matches ({ $rows })
cause-too-many = it would reach over { $limit } entities; narrow it
cause-unwritable = { $property } cannot be set, since it is computed or read-only
cause-formula = I could not write the formula of { $property }
cause-unsupported = I cannot remove or rename a type, or change its properties in that way
cause-not-offered = that kind of work is not offered in this conversation
refused = I cannot propose that. { $cause }.
unchanged = Nothing needs to change for { $names }: it is so already.
exists-instead = "{ $name }" exists already, so this changes it and adds no other.
left-alone = I left { $property } as it is, since I found no value for it in your message.
not-computed = I left { $property } as it is wherever a value to compute it from is empty.
unchecked = This does not depend on { $property }.
unused = I did nothing with this part of your message: { $things }.
substituted = I found no "{ $typed }", and took "{ $stored }" for it.

## Questions to the person

ask-which = Which do you mean: { $choices }?
ask-merge = Which two are to be merged, and which of them stays? Give their names in full.
ask-value = What should the { $property } be?
ask-reading = Does { $typed } mean { $one } or { $other }?
ask-day = { $typed } is not a real date. Which day do you mean?

## An answer

found = I found { $count }:
found-none = I found none.
found-more = … and { $count } more
no-value = no value
tie = These share the first place.
source-read-only = I cannot change this source. It is read-only here, so I can only answer questions about it.
source-help = I can answer questions about this source ({ $tables }).
source-tables = The tables are: { $names }.
source-columns = The columns of { $name }:
types = The entity types are: { $names }.
properties = The properties of { $name }:
mandatory = mandatory

## How an answer was got

how = How I got it: { $way }.
how-saved = by the saved example "{ $question }"
how-from = from
how-no-table = without any table
how-with = with
how-except = but not
how-intersect = that are also
how-union = together with
how-where = where
how-groups = for each
how-having = only if
how-order = sorted by
how-ascending = lowest first
how-descending = highest first
how-offset = skipping
how-limit = the first
how-and = and
how-or = or
how-not = not
how-is = is
how-is-not = is not
how-like = like
how-below = below
how-above = above
how-at-most = at most
how-at-least = at least
how-among = among
how-within = within
how-exists = there is a row
how-exists-not = there is no row
how-empty = empty
how-rows = rows
how-distinct = different
how-if = if
how-otherwise = otherwise
how-over = over
how-count = the number of
how-sum = the sum of
how-average = the average of
how-lowest = the lowest
how-highest = the highest
how-today = today
how-year = the year of
how-month = the month of
how-day = the day of

## Requests that a model is shown as examples, with a database's labels

example-define = Every { $table } needs one more field, for a comment
example-count = How many { $table } entries are there?
example-delete = Delete the { $table } Beta
example-define-date = Add an end date to the type { $table }
example-create = Add a new { $table }, Alpha, with { $property } 8
example-ask = Which { $table } has a { $property } above 5?
example-update = The { $property } of Alpha is 12 now

## Native mode

result = Here is the result.
cut-short = … (cut short)
no-query = I could not write a query for that. { $cause }
gave-up = I could not work that out, and nothing has been changed. Please try other words.
unfinished = I did not get to the end, so this proposal may cover only a part of what you asked.
nothing-changed = This reply changes nothing.
unfounded = These values are not from your message or the data, so check them: { $things }.

## What a turn is busy with

stage-waiting = Waiting for the model…
stage-understanding = Reading your message…
stage-retrieving = Looking up names and values…
stage-writing = Writing a statement…
stage-checking = Checking the statement…
stage-correcting = Correcting the statement…
stage-thinking = Thinking…
stage-reading = Reading your data…
stage-previewing = Previewing a change…

## The built-in operations

create-entity = Create { $type }
create-entity-under = Create { $type } under "{ $parent }"
update-entity = Update "{ $name }": { $values }
update-entities = Update every { $type } with { $filter } ({ $count } in all): { $values }
update-each = Update { $properties } of { $names } ({ $count } in all)
delete-entity = Delete { $type } "{ $name }"
delete-entity-referrers = Entities that lose a reference to it: { $count }
delete-entity-children = Children that lose it as their parent: { $count }
delete-person = What only they own becomes yours
delete-property = Remove { $property } "{ $value }" from "{ $name }"
move-entity = Move "{ $name }" under "{ $parent }"
set-access = Change access to "{ $name }": { $changes }
type-access = { $role ->
    [viewer] Let { $name } read every "{ $type }", today and later
    [editor] Let { $name } read, add and change every "{ $type }", today and later
    [owner] Let { $name } read, add, change and delete every "{ $type }", change that type, and give roles on it
   *[none] Take away the role of { $name } on "{ $type }". Rights on single entities stay
}
type-access-own = Those that you own ({ $count }) are shared with everybody who has a role on it
type-access-others = Those that you do not own ({ $count }) are not shared by this
type-access-first = From now on only its editors can add one, and administrators see all that the roles cover
rename-property = Rename the property "{ $property }" of "{ $type }" to "{ $name }". Values that follow: { $count }
rename-type = Rename the entity type "{ $type }" to "{ $name }"
remove-property = Remove the property "{ $property }" from "{ $type }". Values that go: { $count }, on entities: { $entities }
change-property = Change the property "{ $property }" of "{ $type }": { $changes }
change-property-empty = Entities that have no value for it yet: { $count }
merge-entities = Merge { $duplicates } into "{ $name }", which stays
merge-entities-conflicts = These values conflict with its own, and are lost: { $values }
create-entity-type = Create entity type "{ $name }"
add-property = Add { $kind } property "{ $name }"{ $formula } to entity type "{ $type }"

## The tools for administrators

log = The call log has { $count } such entries.
report-requests = { $days }: { $total } requests, of which { $failed } failed.
report-use = A question took { $median } ms at the median. Tokens: { $tokens }, and { $month } this month.
report-proposals = Proposals: { $proposed } made, { $confirmed } confirmed, { $rejected } rejected, { $undone } undone.
apis = Published APIs: { $count }.
api-change = I propose this change to the API at { $path }.

## Dates

day = { $day } { $month ->
    [jan] January
    [feb] February
    [mar] March
    [apr] April
    [may] May
    [jun] June
    [jul] July
    [aug] August
    [sep] September
    [oct] October
    [nov] November
   *[dec] December
    } { $year }
