//! A small synthesizer, the effects, and eight bars of music.

use std::f32::consts::TAU;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
use hound::{SampleFormat, WavSpec, WavWriter};

const RATE: u32 = 44_100;
/// An eighth note, in seconds.
const BEAT: f32 = 0.25;

/// MIDI notes for each eighth; 0 is a rest.
const TUNE: [[u8; 8]; 8] = [
    [74, 0, 78, 81, 0, 78, 76, 0],
    [74, 0, 71, 0, 74, 78, 0, 0],
    [79, 0, 78, 76, 0, 74, 71, 74],
    [76, 0, 0, 69, 73, 76, 0, 0],
    [81, 0, 78, 74, 0, 78, 81, 83],
    [0, 81, 78, 0, 74, 0, 78, 0],
    [79, 83, 0, 79, 76, 0, 73, 76],
    [74, 0, 0, 0, 69, 0, 73, 0],
];
/// Each bar's root and third.
const CHORDS: [(u8, u8); 8] =
    [(50, 4), (47, 3), (43, 4), (45, 4), (50, 4), (47, 3), (43, 4), (45, 4)];

struct Track(Vec<f32>);

pub fn write(folder: &Path) -> Result<()> {
    fs::create_dir_all(folder)?;
    Track::new(0.2).note(0.0, 0.2, [62, 81], 0.26).save(&folder.join("jump.wav"))?;
    Track::new(0.05).note(0.0, 0.05, [50, 40], 0.1).save(&folder.join("step.wav"))?;
    Track::new(0.4).note(0.0, 0.4, [64, 38], 0.32).save(&folder.join("hurt.wav"))?;
    Track::new(0.45).run(&[86, 90, 93], 0.045, 0.14).save(&folder.join("coin.wav"))?;
    Track::new(1.1).run(&[69, 74, 78, 81, 78, 86], 0.1, 0.14).save(&folder.join("flag.wav"))?;

    let mut music = Track::new(BEAT * 64.0);
    for (eighth, note) in TUNE.into_iter().flatten().enumerate() {
        let (start, (root, third)) = (eighth as f32 * BEAT, CHORDS[eighth / 8]);
        if note > 0 {
            music.note(start, 0.6, [note; 2], 0.17).note(start + BEAT * 1.5, 0.5, [note; 2], 0.035);
        }
        match eighth % 4 {
            0 => music.note(start, 0.8, [root; 2], 0.24).note(start, 0.09, [48, 28], 0.15),
            2 => music.note(start, 0.4, [root + 7; 2], 0.14),
            _ => music.note(start, 0.2, [root + 12 + third; 2], 0.07),
        };
    }
    let (plain, packed) = (folder.join("music.wav"), folder.join("music.ogg"));
    music.save(&plain)?;
    let mut oggenc = Command::new("oggenc");
    let status = oggenc.args(["-Q", "-q3", "--serial=1", "-o"]).args([&packed, &plain]).status();
    fs::remove_file(plain)?;
    ensure!(status.context("cannot run oggenc")?.success(), "oggenc failed");
    Ok(())
}

impl Track {
    fn new(seconds: f32) -> Self {
        Self(vec![0.0; (seconds * RATE as f32) as usize])
    }

    /// A plucked note that glides between two pitches. Past the end it wraps, so that loops join.
    fn note(&mut self, start: f32, seconds: f32, [from, to]: [u8; 2], level: f32) -> &mut Self {
        let (first, count) = ((start * RATE as f32) as usize, (seconds * RATE as f32) as usize);
        let (mut angle, length) = (0.0_f32, self.0.len());
        for index in 0..count {
            let age = index as f32 / count as f32;
            let pitch = f32::from(from) + (f32::from(to) - f32::from(from)) * age;
            angle = (angle + TAU * 440.0 * ((pitch - 69.0) / 12.0).exp2() / RATE as f32) % TAU;
            let overtones = (2.0 * angle).sin() * 0.3 + (3.0 * angle).sin() * 0.2;
            let envelope = (index as f32 / 150.0).min(1.0) * (1.0 - age).powi(2);
            self.0[(first + index) % length] +=
                (angle.sin() + overtones * (1.0 - age)) * envelope * level;
        }
        self
    }

    /// Notes one after the other, that all ring until the end.
    fn run(&mut self, notes: &[u8], gap: f32, level: f32) -> &mut Self {
        let seconds = self.0.len() as f32 / RATE as f32;
        for (index, note) in notes.iter().enumerate() {
            self.note(index as f32 * gap, seconds - index as f32 * gap, [*note; 2], level);
        }
        self
    }

    fn save(&self, path: &Path) -> Result<()> {
        let sample_format = SampleFormat::Int;
        let spec = WavSpec { channels: 1, sample_rate: RATE, bits_per_sample: 16, sample_format };
        let mut writer = WavWriter::create(path, spec)?;
        self.0.iter().try_for_each(|sample| writer.write_sample((sample * 32_767.0) as i16))?;
        Ok(writer.finalize()?)
    }
}
