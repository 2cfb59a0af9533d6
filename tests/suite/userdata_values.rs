//! Values that a binary format easily gets wrong.

use std::collections::BTreeMap;
use std::net::SocketAddr;

use config_core::UserData;
use config_core::userdata::{Error, MemoryStorage};
use fastrand::Rng;
use serde::de::{DeserializeOwned, Visitor};
use serde::{Deserialize, Deserializer, Serialize};

use crate::laws::samples::{Json, Law, Sample, check_types};
use crate::laws::types::Link;
use crate::laws::{Verdict, same};

fn store() -> UserData {
    UserData::options().without_thread().open_in(MemoryStorage::new()).unwrap()
}

fn read_as<T: DeserializeOwned>(value: &impl Serialize) -> Result<T, Error> {
    let data = store();
    data.set("v", value).unwrap();
    data.get("v").map(Option::unwrap)
}

#[test]
fn every_type_comes_back_also_through_an_export() {
    struct Saved;
    impl Law for Saved {
        fn check<S: Sample>(random: &mut Rng) -> Verdict {
            let (data, imported, folder) = (store(), store(), tempfile::tempdir()?);
            let values: Vec<_> = (0..8).map(|_| S::random(random)).collect();
            match data.set("v", &values) {
                Err(Error::Refused(_)) if S::JSON == Json::Lossy => return Ok(()),
                stored => stored?,
            }
            data.export(folder.path().join("all.json"))?;
            imported.import(folder.path().join("all.json"))?;
            for data in [data, imported] {
                let back: Vec<S::Value> = data.get("v")?.unwrap();
                if S::JSON != Json::Lossy {
                    same("the values", &back, &values)?;
                }
            }
            Ok(())
        }
    }
    check_types::<Saved>();
}

#[test]
fn an_address_comes_back_from_inside_a_tagged_enum() {
    let link = Link::Direct { address: "127.0.0.1:80".parse().unwrap() };
    assert_eq!(read_as::<Link>(&link).unwrap(), link);
}

#[test]
fn an_address_in_its_compact_form_still_reads() {
    let compact = BTreeMap::from([("V4", ([127, 0, 0, 1], 80))]);
    assert_eq!(read_as::<SocketAddr>(&compact).unwrap().to_string(), "127.0.0.1:80");
}

#[test]
fn a_longer_list_is_another_type() {
    let misread = read_as::<([u32; 2], u32)>(&([1, 2, 3], 500));
    assert!(matches!(misread, Err(Error::WrongType { .. })), "{misread:?}");
    assert!(read_as::<(u32, u32)>(&[1, 2, 3]).is_err());
    assert_eq!(read_as::<([u32; 3], u32)>(&([1, 2, 3], 500)).unwrap(), ([1, 2, 3], 500));
}

#[test]
fn a_variant_that_has_lost_or_gained_its_data_is_another_type() {
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum With {
        Potion(u32),
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    enum Without {
        Potion,
    }
    let misread = read_as::<(Without, u32)>(&(With::Potion(7), 500));
    assert!(matches!(misread, Err(Error::WrongType { .. })), "{misread:?}");
    assert!(read_as::<Without>(&With::Potion(7)).is_err());
    assert!(read_as::<(With, Option<u32>)>(&(Without::Potion, 500)).is_err());
}

#[test]
fn a_list_of_bytes_takes_a_byte_for_each_and_comes_back_from_anywhere() {
    #[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
    struct Picture {
        pixels: Vec<u8>,
    }
    #[derive(Debug, PartialEq, Serialize, Deserialize)]
    #[serde(tag = "kind")]
    enum Save {
        Quick {
            #[serde(flatten)]
            picture: Picture,
        },
    }
    let picture = Picture { pixels: (0..100_000).map(|at| at as u8).collect() };
    let (data, imported) = (store(), store());
    data.slot("s").unwrap().set("v", &picture).unwrap();
    assert!((100_000..100_030).contains(&data.slot_list().unwrap()[0].size));
    imported.import_json(data.export_json().unwrap()).unwrap();
    assert_eq!(imported.slot_list().unwrap(), data.slot_list().unwrap());
    assert!(imported.slot("s").unwrap().get("v").unwrap() == Some(picture.clone()));

    let wider = read_as::<Vec<Option<u16>>>(&picture.pixels).unwrap();
    assert_eq!((wider.len(), wider[257]), (100_000, Some(1)));
    assert_eq!(read_as::<serde_json::Value>(&picture).unwrap()["pixels"][255], 255);
    assert!(read_as::<BTreeMap<String, serde::de::IgnoredAny>>(&picture).is_ok());
    let save = Save::Quick { picture };
    assert!(read_as::<Save>(&save).unwrap() == save);
}

#[test]
fn a_whole_number_serves_as_a_float() {
    assert_eq!(read_as::<f32>(&120).unwrap(), 120.0);
    assert_eq!(read_as::<Vec<Option<f64>>>(&[-1, 2]).unwrap(), [Some(-1.0), Some(2.0)]);
    assert!(read_as::<u32>(&0.5).is_err() && read_as::<f32>(&"1").is_err());
}

#[test]
fn long_text_reaches_a_type_that_borrows_it() {
    struct Length(usize);
    impl<'de> Deserialize<'de> for Length {
        fn deserialize<D: Deserializer<'de>>(text: D) -> Result<Self, D::Error> {
            text.deserialize_str(Length(0))
        }
    }
    impl Visitor<'_> for Length {
        type Value = Self;

        fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            f.write_str("text")
        }

        fn visit_str<E>(self, text: &str) -> Result<Self, E> {
            Ok(Self(text.len()))
        }
    }
    assert_eq!(read_as::<Length>(&"é".repeat(5000)).unwrap().0, 10_000);
}

#[test]
fn a_some_that_would_come_back_as_none_is_refused() {
    #[derive(Serialize)]
    struct Unit;
    #[derive(Serialize)]
    struct Newtype(Option<u8>);
    #[derive(Serialize)]
    enum Holder {
        Newtype(Option<Option<u8>>),
        Struct { part: Option<Option<u8>> },
    }
    #[track_caller]
    fn assert_refused(value: impl Serialize) {
        let data = store();
        data.set("v", &7).unwrap();
        let refusal = data.set("v", &value).unwrap_err();
        assert!(
            matches!(&refusal, Error::Refused(why) if why.contains("`Some(None)`")),
            "{refusal}"
        );
        assert_eq!(data.get("v").unwrap(), Some(7));
    }
    let nothing = Some(None::<u8>);
    assert_refused(nothing);
    assert_refused(Some(nothing));
    assert_refused((1, vec![Some(Some(2)), nothing]));
    assert_refused(BTreeMap::from([("a", nothing)]));
    assert_refused(BTreeMap::from([(nothing, 1)]));
    assert_refused(Holder::Newtype(nothing));
    assert_refused(Holder::Struct { part: nothing });
    assert_refused(Some(()));
    assert_refused(Some(Unit));
    assert_refused(Some(Box::new(Newtype(None))));
    assert_refused(Some(serde_json::Value::Null));
}

#[test]
fn a_none_further_inside_a_some_comes_back() {
    type Options =
        (Option<Option<u8>>, Option<Option<u8>>, Option<Vec<Option<u8>>>, Option<Result<(), u8>>);
    let options: Options = (None, Some(Some(1)), Some(vec![None]), Some(Ok(())));
    assert_eq!(read_as::<Options>(&options).unwrap(), options);
}
