//! Keeps the sound on the device that the player chose, and on the default one while that is unplugged.

use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::Result;
use config_core::{Config, Live};

use super::output::Output;
use super::speakers::{self, Device, Speakers};

const LOOK_EVERY: Duration = Duration::from_secs(1);

pub(super) struct Devices {
    config: Config,
    chosen: Live<Option<String>>,
    present: Vec<Device>,
    /// From a thread, since looking for devices can take longer than a frame. It starts with the speakers.
    news: Option<Receiver<Vec<Device>>>,
    /// The device that was last asked for, where `None` is the default.
    wanted: Option<String>,
    speakers: Option<Speakers>,
}

impl Devices {
    pub fn new(config: &Config, chosen: Live<Option<String>>) -> Result<Self> {
        let (present, news, wanted, speakers) = Default::default();
        let this = Self { config: config.clone(), chosen, present, news, wanted, speakers };
        this.offer().map(|()| this)
    }

    pub fn open(&mut self, output: &Output) -> Result<()> {
        // A chosen device is tried at once, so that nothing is heard on another first.
        self.wanted = self.chosen.get();
        self.open_wanted(output)?;
        let (sender, news) = mpsc::sync_channel(1);
        let look = move || {
            let Ok(mut find) = speakers::finder() else { return };
            while sender.send(find()).is_ok() {
                std::thread::sleep(LOOK_EVERY);
            }
        };
        // A web page has no threads, and only the default device.
        self.news = std::thread::Builder::new().spawn(look).ok().map(|_| news);
        Ok(())
    }

    /// Follows the player's choice, and the devices that come and go.
    pub fn follow(&mut self, output: &Output) -> Result<()> {
        let Some(present) = self.news.as_ref().and_then(|news| news.try_recv().ok()) else {
            return Ok(());
        };
        self.present = present;
        self.offer()?;
        let wanted = self.chosen.get().filter(|id| self.present.iter().any(|it| it.id == *id));
        if std::mem::replace(&mut self.wanted, wanted) != self.wanted {
            self.open_wanted(output)?;
        }
        Ok(())
    }

    pub fn close(&mut self) {
        (self.news, self.speakers) = (None, None);
    }

    fn open_wanted(&mut self, output: &Output) -> Result<()> {
        // Two streams would share the samples between them.
        self.speakers = None;
        let wanted =
            self.wanted.as_ref().and_then(|id| Speakers::open(output.clone(), Some(id)).ok());
        self.speakers = Some(wanted.map_or_else(|| Speakers::open(output.clone(), None), Ok)?);
        Ok(())
    }

    fn offer(&self) -> Result<()> {
        let found = self.present.iter().map(|device| (Some(&device.id), device.label.as_str()));
        Ok(self.config.set_options("audio.device", [(None, "Default")].into_iter().chain(found))?)
    }
}
