//! What a request has come to: its proposal with the waiting card, and all that the person is told of it.

use abiline_engine::internal::{Confidence, Proposed};
use abiline_engine::say;
use abiline_query::Entry;

use super::attempt::{Attempt, Setting};
use super::ground::Grounds;
use super::waiting::{is_correction, still_standing};
use super::whole::{self, Compilation};
use crate::answer::Answer;
use crate::asked::Asked;
use crate::dialogue::Dialogue;
use crate::question::{self, Runner, Wording};
use crate::stop::{Step, Stop};

const ANSWERS: [(&str, &str); 3] = [
    ("ja, genau |  | Does that say: yes, no or none?", "yes"),
    ("don't, Rex stays |  | Does that say: yes, no or none?", "no"),
    ("go ahead |  | Does that say: yes, no or none?", "yes"),
];

/// Whether the message agrees to what the last reply has asked. A model writes that statement again for a no as well.
async fn is_agreement(asked: &Asked, dialogue: &mut Dialogue<'_>) -> Step<bool> {
    Ok(dialogue.pick(&ANSWERS, &format!("{}\n\nDoes that say", asked.message), &["yes", "no"]).await? == Some(0))
}

#[derive(Default)]
pub(super) struct Outcome {
    pub operations: Vec<Proposed>,
    /// To a question that stands beside the change.
    pub answer: Option<Answer>,
    /// For later turns.
    pub statements: Vec<String>,
    pub remarks: Vec<String>,
    pub has_failed: bool,
}

pub(super) async fn conclude(
    attempt: Attempt,
    setting: Setting<'_>,
    vocabulary: &[Entry],
    dialogue: &mut Dialogue<'_>,
) -> Step<Outcome> {
    let (Setting { grounds, waiting, .. }, language) = (setting, setting.grounds.language);
    let (own, unused) = (attempt.operations(waiting), attempt.unused(grounds));
    let unused = (!unused.is_empty()).then(|| say!(language, "unused", things = unused.join(", ")));
    let mut statements: Vec<String> =
        attempt.compiled.proposed.iter().map(|&place| attempt.parts[place].text.clone()).collect();
    if !own.is_empty() && own.iter().map(|each| &each.params).eq(waiting.iter().map(|each| &each.params)) {
        return Err(Stop::Say(say!(language, "how-to-confirm")));
    }
    let lines = own.iter().flat_map(|each| &each.description);
    let question = lines.fold(say!(language, "ask-intent"), |all, line| format!("{all}\n- {line}"));
    if !own.is_empty() && grounds.asked.last_reply.contains(&question) {
        if !is_agreement(grounds.asked, dialogue).await? {
            return Err(Stop::Say(say!(language, "noted")));
        }
    } else if !own.is_empty() && !attempt.is_trusted {
        return Ok(Outcome {
            statements,
            remarks: [question].into_iter().chain(unused).collect(),
            ..Outcome::default()
        });
    }
    let (operations, dropped) = match own {
        [] => Default::default(),
        _ if attempt.is_on_waiting || waiting.is_empty() => (attempt.compiled.operations.clone(), Vec::new()),
        _ => with_waiting(&attempt, setting, dialogue).await?,
    };

    let Attempt { queries, compiled: Compilation { stops, has_held_back, remarks: on_reach, .. }, .. } = attempt;
    let (mut remarks, mut answer) = (Vec::new(), None);
    for query in &queries {
        let (text, own) = answer_beside(query, setting, vocabulary).await?;
        remarks.push(text);
        answer = own.or(answer);
    }
    let has_failed = !stops.is_empty() || !queries.is_empty() && answer.is_none();
    remarks.extend(stops.into_iter().map(|(_, stop)| match stop {
        Stop::Say(text) | Stop::Unfounded(text) if !text.is_empty() => text,
        _ => say!(language, "no-change", cause = say!(language, "cause-invalid")),
    }));
    remarks.extend(has_held_back.then(|| say!(language, "held-back")).into_iter().chain(on_reach).chain(dropped));
    remarks.extend(unused.filter(|_| !operations.is_empty()));
    remarks.dedup();
    statements.extend(queries);
    Ok(Outcome { operations, answer, statements, remarks, has_failed })
}

/// What still stands of the waiting card and then the new operations, with a remark on each that does not.
async fn with_waiting(
    attempt: &Attempt,
    setting: Setting<'_>,
    dialogue: &mut Dialogue<'_>,
) -> Step<(Vec<Proposed>, Vec<String>)> {
    let (Setting { toolbox, grounds, waiting, .. }, alone) = (setting, &attempt.compiled);
    let is_correction = is_correction(waiting, &alone.operations, grounds.asked, dialogue).await?;
    let kept = still_standing(waiting, &alone.operations, is_correction);
    let operations = match whole::compile(&attempt.parts, &kept, grounds, toolbox).await {
        Ok(whole) if whole.proposed == alone.proposed => whole.operations,
        Err(failed @ Stop::Failed(_)) => return Err(failed),
        _ => alone.operations.clone(),
    };
    let remark = |old: &Proposed| {
        let (line, name) = (old.description.as_ref()?, (&old.proposal_id, &old.temp_id));
        match operations.iter().find(|own| own.params == old.params || (&own.proposal_id, &own.temp_id) == name) {
            None => Some(say!(grounds.language, "waiting-dropped", change = line)),
            Some(own) => (own.params != old.params).then(|| say!(grounds.language, "waiting-narrowed", change = line)),
        }
    };
    let remarks = waiting.iter().filter_map(remark).collect();
    Ok((operations, remarks))
}

/// A question that stands beside a change is answered from the stored data.
async fn answer_beside(query: &str, setting: Setting<'_>, vocabulary: &[Entry]) -> Step<(String, Option<Answer>)> {
    let (&Grounds { asked, today, language, .. }, data) = (setting.grounds, &setting.toolbox.data(setting.reader));
    if let Some(description) = question::describe(query, data, language) {
        return Ok((description, None));
    }
    let mut runner =
        Runner { data, vocabulary, schema: setting.grounds.schema.clone(), asked, is_whole_message: false, today };
    Ok(match runner.run(setting.toolbox, query).await? {
        Ok(reading) => {
            let confidence = (!reading.doubts.is_empty()).then_some(Confidence::Low);
            let (answer, wording) = Wording::of(reading, confidence);
            (wording.message(&answer, &runner.schema, language), Some(answer))
        }
        Err(faults) => (say!(language, "no-answer", cause = faults[0].for_person(language)), None),
    })
}
