use std::time::Duration;

/// What one request used.
#[derive(Debug, Clone, Copy, Default)]
pub struct Tokens {
    pub prompt: u32,
    pub completion: u32,
    /// The part of `prompt` that the service says it had cached.
    pub cached: u32,
}

impl Tokens {
    pub(crate) fn plus(self, other: Self) -> Self {
        Self {
            prompt: self.prompt.saturating_add(other.prompt),
            completion: self.completion.saturating_add(other.completion),
            cached: self.cached.saturating_add(other.cached),
        }
    }
}

/// What several requests used.
#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub struct Usage {
    pub prompt: u32,
    pub completion: u32,
    pub cached: u32,
    pub largest_prompt: u32,
    pub calls: u32,
    /// How long the model once took for the replies that came from a recording.
    pub replayed: Duration,
}

impl Usage {
    pub fn add(&mut self, Tokens { prompt, completion, cached }: Tokens, replayed: Duration) {
        *self = Self {
            prompt: self.prompt.saturating_add(prompt),
            completion: self.completion.saturating_add(completion),
            cached: self.cached.saturating_add(cached),
            largest_prompt: self.largest_prompt.max(prompt),
            calls: self.calls + 1,
            replayed: self.replayed + replayed,
        };
    }
}
