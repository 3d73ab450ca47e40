//! What each running session is doing at this moment.

use crate::Ms;
use crate::id::Id;

#[derive(Clone, Debug, PartialEq)]
pub struct Running {
    pub key: Id,
    pub client: String,
    pub project: Option<String>,
    pub activity: Activity,
    /// When the activity began.
    pub since: Ms,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Activity {
    /// No hook fires when a dialog is answered, so only the client can confirm that one is open.
    Approval {
        confirmed: bool,
    },
    Calling {
        label: Option<String>,
        usual: Option<Ms>,
    },
    Stalled,
    Thinking,
    Done,
}
