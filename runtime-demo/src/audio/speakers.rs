//! The way to the sound device. On Linux that is PulseAudio's protocol, which PipeWire speaks too,
//! because rodio's own playback needs ALSA's headers to build.

pub(super) use device::{Speakers, finder};

pub(super) struct Device {
    /// It is the same after a restart, and is what `audio.device` holds.
    pub id: String,
    pub label: String,
}

#[cfg(all(target_os = "linux", not(feature = "alsa")))]
mod device {
    use std::ffi::CString;

    use anyhow::Result;
    use pulseaudio::protocol::stream::BufferAttr;
    use pulseaudio::protocol::{
        ChannelMap, DEFAULT_SINK, PlaybackStreamParams, SampleFormat, SampleSpec, SinkInfo,
    };
    use pulseaudio::{AsPlaybackSource, Client, PlaybackStream};

    use super::Device;
    use crate::audio::output::Output;
    use crate::audio::sound::{CHANNELS, RATE};

    /// 50 ms, in bytes.
    const LATENCY: u32 = RATE.get() / 20 * 4;

    pub struct Speakers {
        _stream: PlaybackStream,
    }

    /// A function that lists the devices that are there now.
    pub(in crate::audio) fn finder() -> Result<impl FnMut() -> Vec<Device>> {
        let client = Client::from_env(c"runtime-demo")?;
        let device = |sink: SinkInfo| Device {
            id: sink.name.to_string_lossy().into(),
            label: sink.description.unwrap_or(sink.name).to_string_lossy().into(),
        };
        Ok(move || {
            pollster::block_on(client.list_sinks()).into_iter().flatten().map(device).collect()
        })
    }

    impl Speakers {
        pub(in crate::audio) fn open(output: Output, id: Option<&str>) -> Result<Self> {
            let (channels, sample_rate) = (CHANNELS.get() as u8, RATE.get());
            let mut parameters = PlaybackStreamParams {
                sample_spec: SampleSpec { format: SampleFormat::S16Le, channels, sample_rate },
                channel_map: ChannelMap::stereo(),
                sink_name: Some(id.map_or(Ok(DEFAULT_SINK.to_owned()), CString::new)?),
                buffer_attr: BufferAttr { target_length: LATENCY, ..Default::default() },
                ..Default::default()
            };
            parameters.flags.adjust_latency = true;
            let fill = move |bytes: &mut [u8]| {
                let (slots, _) = bytes.as_chunks_mut();
                let samples = output.take(slots.len());
                slots.iter_mut().zip(&samples).for_each(|(slot, s)| *slot = s.to_le_bytes());
                samples.len() * 2
            };
            let client = Client::from_env(c"runtime-demo")?;
            let stream = client.create_playback_stream(parameters, fill.as_playback_source());
            Ok(Self { _stream: pollster::block_on(stream)? })
        }
    }
}

#[cfg(any(not(target_os = "linux"), feature = "alsa"))]
mod device {
    use anyhow::{Context, Result};
    use rodio::buffer::SamplesBuffer;
    use rodio::cpal::traits::{DeviceTrait, HostTrait};
    use rodio::{DeviceSinkBuilder, MixerDeviceSink};

    use super::Device;
    use crate::audio::output::Output;
    use crate::audio::sound::{CHANNELS, RATE};

    pub struct Speakers {
        _sink: MixerDeviceSink,
    }

    /// A function that lists the devices that are there now.
    pub(in crate::audio) fn finder() -> Result<impl FnMut() -> Vec<Device>> {
        Ok(|| outputs().map(|(device, _)| device).collect())
    }

    fn outputs() -> impl Iterator<Item = (Device, rodio::cpal::Device)> {
        rodio::cpal::default_host().output_devices().into_iter().flatten().filter_map(|output| {
            let (id, label) =
                (output.id().ok()?.to_string(), output.description().ok()?.name().into());
            Some((Device { id, label }, output))
        })
    }

    impl Speakers {
        pub(in crate::audio) fn open(output: Output, id: Option<&str>) -> Result<Self> {
            let mut sink = match id {
                None => DeviceSinkBuilder::open_default_sink()?,
                Some(id) => {
                    let (_, found) =
                        outputs().find(|(it, _)| it.id == id).context("it is unplugged")?;
                    DeviceSinkBuilder::from_device(found)?.open_sink_or_fallback()?
                }
            };
            sink.log_on_drop(false);
            let blocks = std::iter::repeat_with(move || {
                let samples = output.take(512).into_iter().map(|s| f32::from(s) / 32_768.0);
                SamplesBuffer::new(CHANNELS, RATE, samples.collect::<Vec<_>>())
            });
            sink.mixer().add(rodio::source::from_iter(blocks));
            Ok(Self { _sink: sink })
        }
    }
}
