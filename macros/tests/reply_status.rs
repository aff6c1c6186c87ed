//! The code and the message of generated replies.

use schemetool_runtime::reply_status::ReplyStatus;

use self::replies::{AskReply, Code, Done, Flood, Odd, Wide};

mod replies {
    schemetool_macros::scheme!("tests/replies.ini", values = "tests/replies.ini");
}

fn status(reply: &impl ReplyStatus) -> (Option<i64>, Option<String>) {
    (reply.code(), reply.message().map(|text| text.to_string()))
}

#[test]
fn a_reply_gives_the_fields_that_its_record_has() {
    let done = Done { code: Code::NO_MONEY, message: "Нет средств".parse().unwrap(), order_id: 7 };
    assert_eq!(status(&done), (Some(332), Some("Нет средств".into())));
    assert_eq!(status(&AskReply::Done(done)), status(&done));
    assert_eq!(done.code(), Code::NO_MONEY);

    let flood = Flood { penalty_remain: 5, message: "wait".parse().unwrap(), ..Flood::default() };
    assert_eq!(status(&AskReply::Flood(flood)), (None, Some("wait".into())));
}

#[test]
fn a_field_of_another_type_is_not_misread() {
    assert_eq!(status(&AskReply::Odd(Odd { code: "12".parse().unwrap(), message: 65 })), (None, None));
    assert_eq!(status(&Wide { code: 9 }), (Some(9), None));
    assert_eq!(status(&Wide { code: u64::MAX }), (None, None));
}

/// A program that had to write such names itself, and takes all of the runtime's with a glob.
mod with_its_own_names {
    use schemetool_runtime::*;

    use self::own::*;
    use super::replies::{AskReply, Wide};

    mod own {
        pub struct Rounding(pub i32);

        pub trait ReplyStatus {
            fn code(&self) -> Rounding {
                Rounding(-1)
            }
        }
    }

    impl ReplyStatus for AskReply {}

    #[test]
    fn is_not_ambiguous() {
        let Rounding(code) = AskReply::decode(4, Wide { code: 9 }.as_bytes()).unwrap().code();
        assert_eq!(code, -1);
    }
}
