//! A setting's value without its type.

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;

pub type AnyValue = dyn Any + Send + Sync;

pub fn erase<T: Send + Sync + 'static>(value: T) -> Erased {
    inline(&value).unwrap_or_else(|| Erased::Shared(Arc::new(value)))
}

/// The type tests are constant for each `T`, so an optimised build keeps only the matching arm.
macro_rules! erased {
    ($($variant:ident($ty:ty))*) => {
        /// Most settings are scalars, and take no allocation. A wide tag keeps moves aligned.
        #[derive(Clone)]
        #[repr(u64)]
        pub enum Erased {
            $($variant($ty),)*
            Shared(Arc<AnyValue>),
        }

        fn inline<T: 'static>(value: &T) -> Option<Erased> {
            $(if let Some(scalar) = (value as &dyn Any).downcast_ref() {
                return Some(Erased::$variant(*scalar));
            })*
            None
        }

        impl Erased {
            pub fn into_arc<T: Send + Sync + 'static>(self) -> Arc<T> {
                self.shared().downcast().expect("a handle has its field's type")
            }

            fn shared(self) -> Arc<AnyValue> {
                match self {
                    $(Self::$variant(scalar) => Arc::new(scalar),)*
                    Self::Shared(shared) => shared,
                }
            }
        }

        impl Deref for Erased {
            type Target = AnyValue;

            fn deref(&self) -> &AnyValue {
                match self {
                    $(Self::$variant(scalar) => scalar,)*
                    Self::Shared(shared) => &**shared,
                }
            }
        }
    };
}

erased! {
    Bool(bool) F32(f32) F64(f64) Usize(usize)
    U8(u8) U16(u16) U32(u32) U64(u64) I8(i8) I16(i16) I32(i32) I64(i64)
}
