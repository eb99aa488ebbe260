use abiline_engine::{Draft, Event, EventKind, Listener, Operation, Plugin, Result, async_trait, register_listener};

use crate::return_hire::ReturnHire;
use crate::shop::ToolHire;

/// Prints a receipt for each return on the server's standard output.
struct Receipt;

/// Nothing for a correction or an undo. It has the values of the return, whatever has happened since.
pub fn text_of(event: &Event) -> Option<String> {
    let hire = event.after.as_ref().filter(|_| event.is_from(ReturnHire::NAME))?;
    Some(format!("Receipt for {}: late fee {:.2}", hire.name(), hire.number("late_fee")?))
}

#[async_trait]
impl Listener for Receipt {
    const NAME: &str = "hire_receipt";
    const PLUGIN: Option<&str> = Some(ToolHire::NAME);
    const TYPE: &str = "hire";
    const EVENTS: &[EventKind] = &[EventKind::Edit];

    async fn run(event: &Event, _: &Draft) -> Result<()> {
        text_of(event).into_iter().for_each(|text| println!("{text}"));
        Ok(())
    }
}

register_listener!(Receipt);
