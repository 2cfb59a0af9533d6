//! A signed manifest, and whom a game trusts.
//!
//! The first line of the file is `{"signature":"…",` with the text of a `.minisig`. That signs all the
//! bytes after this line. So the whole is still a manifest for a game that checks no signature.

use std::fmt;
use std::sync::Arc;

use minisign_verify::{PublicKey, Signature};

use super::error::Error;
use super::manifest::Manifest;

pub(super) const START: &str = r#"{"signature":"#;
/// It is fixed, since no signature covers it.
pub(super) const COMMENT: &str = "config-core manifest";

/// Whose content a [`Cache`](super::Cache) takes.
#[derive(Clone)]
pub struct Trust(Option<Arc<[PublicKey]>>);

impl Trust {
    /// What any of these minisign keys has signed. Each is the second line of a public key's file, or
    /// all of that file. Ship the next key beside the present one before you change to it.
    ///
    /// # Errors
    /// If there is no key, or one cannot be read.
    pub fn keys(keys: impl IntoIterator<Item = impl AsRef<str>>) -> Result<Self, Error> {
        let read = |key: &str| {
            let key = PublicKey::from_base64(
                key.split_whitespace().last().unwrap_or_default().trim_start_matches('\u{feff}'),
            );
            key.map_err(|_| {
                Error::Refused("that is no public key of minisign, which starts with `RW`".into())
            })
        };
        let keys =
            keys.into_iter().map(|key| read(key.as_ref())).collect::<Result<Arc<[_]>, _>>()?;
        if keys.is_empty() {
            return Err(Error::Refused("name a key to trust, or choose `Trust::unsigned`".into()));
        }
        Ok(Self(Some(keys)))
    }

    /// Whatever answers the URL, as suits a server on the developer's own desk.
    pub fn unsigned() -> Self {
        Self(None)
    }

    pub(super) fn needs_signature(&self) -> bool {
        self.0.is_some()
    }

    /// The manifest in `file`. Nothing past the first line is parsed before it has been verified.
    pub(super) fn open(&self, file: &[u8], game: &str) -> Result<Manifest, Error> {
        let Some(keys) = &self.0 else { return Manifest::parse(file) };
        #[cfg(test)]
        super::blob::HASHES.set(super::blob::HASHES.get() + 1);
        let (signature, payload) =
            split(file.strip_prefix(START.as_bytes()).ok_or(Error::NoSignature)?)?;
        if !keys.iter().any(|key| key.verify(payload, &signature, false).is_ok()) {
            return Err(Error::BadSignature);
        }
        let manifest = Manifest::parse(&[b"{", payload].concat())?;
        match (&manifest.claims.game, manifest.claims.serial) {
            (Some(found), Some(_)) if found == game => Ok(manifest),
            (Some(found), Some(_)) => Err(Error::OtherGame { found: found.clone() }),
            _ => Err(Error::BadManifest("it names no game, or has no serial".into())),
        }
    }
}

fn split(rest: &[u8]) -> Result<(Signature, &[u8]), Error> {
    let read = || {
        let end = rest.iter().take(2000).position(|byte| *byte == b'\n')?;
        let text: String = serde_json::from_slice(rest[..end].strip_suffix(b",")?).ok()?;
        let is_exact = text.starts_with(&format!("untrusted comment: {COMMENT}\n"))
            && text.ends_with('\n')
            && text.lines().count() == 4;
        Some((Signature::decode(&text).ok().filter(|_| is_exact)?, &rest[end + 1..]))
    };
    read().ok_or(Error::BadSignature)
}

impl fmt::Debug for Trust {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Trust").field("keys", &self.0.as_ref().map(|keys| keys.len())).finish()
    }
}
