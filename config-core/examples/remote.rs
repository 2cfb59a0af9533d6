//! Takes signed tuning and one asset from a static host: `remote URL PUBLIC_KEY CACHE_FOLDER`.

use std::time::Duration;

use config_core::remote::{Cache, Client, Trust};
use config_core::{Config, Settings};

#[derive(Settings)]
#[settings(module = "shop")]
struct Shop {
    #[setting(read_write, remote, default = 100, range = 1..=1000)]
    sword_price: u32,
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, url, key, folder] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("give the URL, the public key and the cache's folder".into());
    };
    let cache =
        Cache::new(folder, "my-game", Trust::keys([key])?).bundle(env!("CARGO_PKG_VERSION"));
    // This has what the last run downloaded, so it works offline.
    let config = Config::builder().module::<Shop>().remote(&cache).load()?;

    // A game does this on a thread of its own, and sleeps for `client.next_delay(interval)` between syncs.
    match Client::new(url, Duration::from_secs(5))?.sync(&cache, |_| ()) {
        Ok(_) => eprintln!("{}", config.apply_remote(&cache)?),
        Err(error) => eprintln!("going on with what there is: {error}"),
    }
    let news = cache.downloads().read("news.txt").unwrap_or("No news.".into());
    println!(
        "{} A sword costs {}.",
        String::from_utf8(news)?,
        config.api::<Shop>()?.sword_price.get()
    );
    Ok(())
}
