//! Counting the model's tokens, in Entu's `stats` collection.

use abiline_engine::Result;
use abiline_engine::internal::Caller;
use bson::{RawBsonRef, doc};
use jiff::Timestamp;

use crate::database::Database;

/// Today, this month and this year, in UTC.
fn periods() -> [String; 3] {
    let now = Timestamp::now().to_string();
    [10, 7, 4].map(|length| now[..length].to_owned())
}

impl Database {
    /// Counts one turn of a conversation.
    pub async fn record_usage(&self, prompt_tokens: u32, completion_tokens: u32) -> Result<()> {
        let add = doc! {"$inc": {"count": 1, "promptTokens": prompt_tokens, "completionTokens": completion_tokens}};
        let rows = periods().map(|period| doc! {"q": {"date": period, "function": "AI"}, "u": &add, "upsert": true});
        self.connection().command(doc! {"update": "stats", "updates": rows.to_vec()}).await.map(drop)
    }

    pub async fn tokens_this_month(&self) -> Result<u64> {
        let [_, month, _] = periods();
        let Some(row) = self.connection().find_one("stats", doc! {"date": month, "function": "AI"}).await? else {
            return Ok(0);
        };
        let count = |field: &str| match row.get(field).ok().flatten() {
            Some(RawBsonRef::Int32(count)) => count.max(0) as u64,
            Some(RawBsonRef::Int64(count)) => count.max(0) as u64,
            Some(RawBsonRef::Double(count)) => count as u64,
            _ => 0,
        };
        Ok(count("promptTokens") + count("completionTokens"))
    }

    /// Sets the database's own monthly limit, or removes it.
    pub async fn set_token_limit(&self, limit: Option<u64>) -> Result<()> {
        self.change(Caller::Operator, move |draft| Box::pin(draft.set_token_limit(limit))).await
    }
}
