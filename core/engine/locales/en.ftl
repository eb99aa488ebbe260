### Abiline's own sentences. Another catalogue falls back on this one.

propose = I propose this:
revised = You corrected the proposal to this:
not-applied = Nothing is applied until you confirm.
bulk-reach = It covers { $count }: { $rows }.
waiting-dropped = No longer proposed: { $change }
waiting-stale = No longer proposed, since the data has changed: { $change }
waiting-narrowed = Now proposed only in part: { $change }
how-to-confirm = Typed text never confirms a change. Use the buttons of the proposal to confirm or decline it. I did nothing with this message.
how-to-undo = Use the buttons of the proposal: decline it if it is waiting, or undo it if it has been applied. In the terminal, type /undo.
noted = Noted. What would you like next?
help = I have proposed nothing. I can answer questions about your data ({ $types }), and propose changes to its entities, properties and types.
too-long = That is too long for the model to read. Please shorten it, or ask for one part at a time.

no-answer = I have no answer that I can trust: { $cause }. Try other words, or one part at a time.
no-change = There is a change that I have not proposed: { $cause }.
cause-invalid = I could not write a query that fits your tables
cause-no-table = I looked for a table { $name }, and there is none
cause-no-column = I looked for a column { $name }, and there is none
cause-no-join = I could not tell how { $one } relates to { $other }
cause-no-value = I found no "{ $text }" in { $column }
cause-not-allowed = "{ $text }" is not among the allowed values: { $values }
cause-repeated = my query would count each { $column } many times
cause-single-rows = my query counts one { $table } at a time
cause-unasked-date = I took the date { $date }, which you did not give
cause-period = my query may miss some of the days in { $column }
cause-unused = I could not work out what { $thing } stands for
cause-exists = "{ $name }" exists already
cause-unsure-deletion = I am not sure that you want a whole { $table } deleted
cause-unsure-rows = I could not tell which of the { $table } entities you mean
cause-one-of-many = you named "{ $name }", and this would apply to every entity of its type
cause-no-rows = nothing matches ({ $rows })
cause-not-offered = that kind of work is not offered in this conversation
refused = I cannot propose that. { $cause }.
held-back = I have also left out what belongs with that.
unchanged = Nothing needs to change for { $names }: it is so already.
nothing-to-remove = { $names } has no such value, so nothing is removed.
left-alone = I left { $property } as it is, since I found no value for it in your message.
unused = I did nothing with this part of your message: { $things }.
substituted = I found no "{ $typed }", and took "{ $stored }" for it.

ask-which = Which do you mean: { $choices }?
ask-intent = Is this what you want? Answer yes, or put it in other words.
ask-merge = Which two are to be merged, and which of them stays? Give their names in full.
ask-value = What should the { $property } be?
ask-reading = Does { $typed } mean { $one } or { $other }?
ask-day = { $typed } is not a real date. Which day do you mean?

found = I found { $count }:
found-none = I found none.
found-more = … and { $count } more
no-value = no value
tie = Others share that place.
corrected = I corrected { $written } to { $meant }.
unsure = I am not sure of this answer. Check how I got it.
unsure-because = I am not sure of this answer: { $cause }.
two-readings = I can read that in two ways, and they give different answers.
other-reading = The other reading:
marked-wrong = You have marked this answer as wrong before.
source-read-only = I cannot change this source. It is read-only here, so I can only answer questions about it.
source-help = I can answer questions about this source ({ $tables }).
source-tables = The tables are: { $names }.
source-columns = The columns of { $name }:
types = The entity types are: { $names }.
properties = The properties of { $name }:
mandatory = mandatory

outline = How I got it:
outline-saved = I used the saved example "{ $question }".
outline-tables = Tables: { $items }
outline-filters = Filters: { $items }
outline-groups = Groups: { $items }
outline-order = Order: { $items }
outline-limit = The first: { $items }
outline-either = { $one } or { $other }
outline-empty = { $name } is empty
outline-not-empty = { $name } is not empty
outline-count = count
outline-sum = sum of { $name }
outline-average = average of { $name }
outline-lowest = lowest { $name }
outline-highest = highest { $name }
outline-year = year of { $name }
outline-month = month of { $name }
outline-today = today

result = Here is the result.
cut-short = … (cut short)
no-query = I could not write a query for that. { $cause }
gave-up = I could not work that out, and nothing has been changed. Please try other words.
unfinished = I did not get to the end, so this proposal may cover only a part of what you asked.
nothing-changed = This reply changes nothing.
unfounded = These values are not from your message or the data, so check them: { $things }.

stage-waiting = Waiting for the model…
stage-understanding = Reading your message…
stage-retrieving = Looking up names and values…
stage-writing = Writing a statement…
stage-checking = Checking the statement…
stage-correcting = Correcting the statement…
stage-comparing = Checking it in another way…
stage-wording = Putting it in words…
stage-thinking = Thinking…
stage-reading = Reading your data…
stage-previewing = Previewing a change…

typed-too-many-digits = A number has at most 15 digits.
typed-thousands-or-fraction = Is that { $thousands } or { $decimal }? Write one of those.
typed-no-number = That is not a number.

log = The call log has { $count } such entries.
report-requests = { $days }: { $total } requests, of which { $failed } failed.
report-use = A question took { $median } ms at the median. Tokens: { $tokens }, and { $month } this month.
report-answers = Answers: { $high } sure, { $low } unsure, { $right } marked right, { $wrong } marked wrong.
report-proposals = Proposals: { $proposed } made, { $confirmed } confirmed, { $rejected } rejected, { $undone } undone.
apis = Published APIs: { $count }.
api-change = I propose this change to the API at { $path }.
api-parameters = I cannot give an API a parameter. Ask me to publish the query as it is, and add the parameter on the page of published APIs.
task-undo = Undo this: { $what }
task-pin = Pin "{ $title }" to your saved questions
task-pin-shared = Pin "{ $title }" to the saved questions of every member
task-pin-again = It replaces the one with that title
task-unpin = Remove "{ $title }" from the saved questions
task-revoke = Revoke the key of the app { $app } that was issued at { $time }
task-every-member = every member
task-source-allow = Give access to the source { $source } to: { $who }
task-source-deny = Take access to the source { $source } from: { $who }
task-forget = Forget the meaning of { $word }
task-change-key = Let the key of the app { $app } that was issued at { $time } reach only: { $paths }
task-teach = Teach the word { $word }
task-teach-again = Replace the meaning of { $word }
task-key = Give the app { $app } a new key, which reads with your rights, to: { $paths }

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
