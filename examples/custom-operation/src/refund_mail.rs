use std::io::Write;
use std::process::{Command, Stdio};

use abiline_engine::{Draft, Error, ErrorKind, Event, EventKind, Listener, Result, async_trait, register_listener};

/// Mails each new refund to the address in `REFUND_MAIL_TO`, if there is one.
struct RefundMail;

#[async_trait]
impl Listener for RefundMail {
    const NAME: &str = "refund_mail";
    const TYPE: &str = "refund";
    const EVENTS: &[EventKind] = &[EventKind::Add];

    async fn run(event: &Event, draft: &Draft) -> Result<()> {
        let Ok(address) = std::env::var("REFUND_MAIL_TO") else { return Ok(()) };
        let refund = match draft.entity(event.entity).await {
            // It has been deleted or undone since.
            Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
            found => found?,
        };
        let (amount, invoice) = (refund.number("amount").unwrap_or(0.0), refund.string("invoice").unwrap_or_default());
        // People's text stays out of the headers. A repeat has the same id, so a mailbox can drop it.
        let headers = format!("To: {address}\nSubject: A refund\nMessage-ID: <{}@abiline.invalid>", event.id);
        let mail =
            format!("{headers}\nContent-Type: text/plain; charset=utf-8\n\n{amount} is refunded on {invoice}.\n");
        send(&mail).map_err(|error| Error::invalid(format!("The mail was not sent: {error}")))
    }
}

/// A listener has a thread of its own, so it may wait for a program.
fn send(mail: &str) -> std::io::Result<()> {
    let mut sendmail = Command::new("sendmail").args(["-t", "-i"]).stdin(Stdio::piped()).spawn()?;
    let written = sendmail.stdin.take().map_or(Ok(()), |mut input| input.write_all(mail.as_bytes()));
    let status = sendmail.wait()?;
    if status.success() { written } else { Err(std::io::Error::other(status.to_string())) }
}

register_listener!(RefundMail);
