//! Signing, with a key of minisign's.

use std::fmt;
use std::sync::Arc;

use base64::Engine;
use base64::engine::general_purpose::STANDARD as BASE64;

use crate::remote::error::Error;
use crate::remote::signature::{COMMENT, START};

/// A secret key that `minisign -G` has made.
#[derive(Clone)]
pub struct SecretKey {
    secret: Arc<minisign::SecretKey>,
    public: String,
}

impl SecretKey {
    /// Reads the text of the key's file. A key that was made with `-W` has no password, and takes any.
    ///
    /// # Errors
    /// If it is no such key, or the password is wrong.
    pub fn from_text(text: &str, password: &str) -> Result<Self, Error> {
        let no_key = || Error::Refused("that is no secret key of minisign".into());
        let (line, bytes) = secret_in(text).ok_or_else(no_key)?;
        let mut secret = minisign::SecretKey::from_bytes(&bytes).map_err(|_| no_key())?;
        if secret.is_encrypted() {
            let opened =
                minisign::SecretKey::from_box(format!("\n{line}").into(), Some(password.into()));
            secret =
                opened.map_err(|_| Error::Refused("the secret key's password is wrong".into()))?;
        }
        let public =
            minisign::PublicKey::from_secret_key(&secret).map_err(|_| no_key())?.to_base64();
        Ok(Self { secret: Arc::new(secret), public })
    }

    /// What to give to [`Trust::keys`](crate::remote::Trust::keys).
    pub fn public_key(&self) -> &str {
        &self.public
    }

    /// The file that holds the JSON object `manifest` with its signature.
    pub(super) fn sign(&self, manifest: &[u8], serial: u64) -> Result<Vec<u8>, Error> {
        let payload = [&manifest[1..], b"\n"].concat();
        // With the public half, it also finds a key that is damaged.
        let signature = minisign::PublicKey::from_base64(&self.public).and_then(|public| {
            minisign::sign(
                Some(&public),
                &self.secret,
                &payload[..],
                Some(&format!("serial {serial}")),
                Some(COMMENT),
            )
        });
        let signature =
            signature.map_err(|error| Error::Refused(format!("cannot sign: {error}")))?;
        let text = serde_json::Value::from(signature.into_string());
        Ok([format!("{START}{text},\n").as_bytes(), &payload].concat())
    }
}

/// The line of `text` that is a secret key, and its bytes.
pub(super) fn secret_in(text: &str) -> Option<(&str, Vec<u8>)> {
    let line = text.split_whitespace().last()?;
    // The crate would index past the end of anything shorter, such as a public key.
    let bytes = BASE64.decode(line).ok().filter(|it| it.len() == 158 && it.starts_with(b"Ed"))?;
    Some((line, bytes))
}

impl fmt::Debug for SecretKey {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("SecretKey").field("public_key", &self.public).finish_non_exhaustive()
    }
}
