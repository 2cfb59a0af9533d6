//! Movie clips and the juggler.

use std::cell::RefCell;
use std::rc::Rc;

use runtime_demo::animation::*;

fn frames() -> Vec<Frame<usize>> {
    let frame = |(index, sound)| Frame { sound: Some(sound), ..Frame::from(index) };
    ["S0", "S1", "S2", "S3"].into_iter().enumerate().map(frame).collect()
}

#[track_caller]
fn check(clip: &mut MovieClip<usize>, seconds: f64, events: &str, then: (usize, f64)) {
    clip.advance(seconds);
    let name = |event| match event {
        ClipEvent::Sound(name) | ClipEvent::Action(name) => name,
        ClipEvent::Completed => "C",
    };
    assert_eq!(clip.take_events().into_iter().map(name).collect::<Vec<_>>().join(" "), events);
    assert_eq!((*clip.picture(), clip.time()), then);
}

#[test]
fn every_frame_entered_fires_and_leftover_time_carries() {
    let looping = || MovieClip::new(frames(), 4.0).unwrap();
    let clip = &mut looping();
    check(clip, 0.0, "S0", (0, 0.0));
    check(clip, 0.25, "S1", (1, 0.25));
    check(clip, 0.75, "S2 S3 C S0", (0, 0.0));
    check(&mut looping(), 2.375, "S0 S1 S2 S3 C S0 S1 S2 S3 C S0 S1", (1, 0.375));
    let clip = &mut MovieClip::once(frames(), 4.0).unwrap();
    check(clip, 5.0, "S0 S1 S2 S3 C", (3, 1.0));
    check(clip, 1.0, "", (3, 1.0));
}

#[test]
fn pause_keeps_the_place_stop_rewinds_and_fps_rescales() {
    let clip = &mut MovieClip::new(frames(), 4.0).unwrap();
    clip.seek(2);
    check(clip, 0.125, "", (2, 0.625));
    clip.pause();
    check(clip, 1.0, "", (2, 0.625));
    clip.set_fps(8.try_into().unwrap());
    clip.play();
    check(clip, 0.0, "", (2, 0.3125));
    check(clip, 0.0625, "S3", (3, 0.375));
    clip.stop();
    check(clip, 1.0, "", (0, 0.0));
}

#[test]
fn a_clip_needs_a_frame_and_a_loop_needs_a_duration() {
    let instant = || vec![Frame { duration: Some(0.0), ..Frame::from(0) }];
    assert!(MovieClip::<u8>::once(Vec::new(), 4.0).is_err());
    assert!(MovieClip::new(instant(), 4.0).is_err());
    assert!(MovieClip::once(instant(), 4.0).is_ok());
}

#[test]
fn the_juggler_keeps_order_defers_additions_and_removes_at_once() {
    let (mut juggler, log) = (Juggler::default(), Rc::new(RefCell::new(String::new())));
    let note = |letter| {
        let log = log.clone();
        DelayedCall::new(0.0, move || log.borrow_mut().push(letter))
    };
    let (same, late, victim) = (juggler.clone(), note('d'), Rc::new(RefCell::new(None)));
    let doomed = victim.clone();
    juggler.add(note('a'));
    juggler.add(DelayedCall::new(0.0, move || {
        same.add(late);
        same.remove(&doomed.take().unwrap());
    }));
    victim.replace(Some(juggler.add(note('b'))));
    let last = juggler.add(note('c'));
    juggler.advance(1.0);
    assert_eq!((log.take(), Rc::strong_count(&last)), ("ac".into(), 1));
    juggler.advance(1.0);
    assert_eq!(log.take(), "d");
}

#[test]
fn time_scales_multiply_through_groups() {
    let mut outer = Juggler::default();
    let inner = outer.add(Juggler::default());
    let clip = inner.borrow().add(MovieClip::new(frames(), 4.0).unwrap());
    outer.set_time_scale(0.5);
    inner.borrow().set_time_scale(0.5);
    outer.advance(2.0);
    assert_eq!(*clip.borrow().picture(), 2);
}
