//! The classes of Java's library whose superclasses are known.

/// A class, and its subclasses. `java/` is left out.
const CHILDREN: &[(&str, &str)] = &[
    (
        "lang/Object",
        "lang/String lang/Class lang/Throwable lang/Enum lang/Record lang/Number lang/Boolean lang/Character \
         lang/StringBuilder lang/Math lang/System util/Objects util/Random io/PrintStream",
    ),
    ("lang/Number", "lang/Byte lang/Short lang/Integer lang/Long lang/Float lang/Double"),
    ("lang/Throwable", "lang/Exception lang/Error"),
    ("lang/Error", "lang/AssertionError lang/LinkageError lang/VirtualMachineError"),
    (
        "lang/VirtualMachineError",
        "lang/InternalError lang/OutOfMemoryError lang/StackOverflowError",
    ),
    (
        "lang/LinkageError",
        "lang/ExceptionInInitializerError lang/NoClassDefFoundError lang/IncompatibleClassChangeError",
    ),
    ("lang/IncompatibleClassChangeError", "lang/NoSuchFieldError"),
    (
        "lang/Exception",
        "lang/RuntimeException lang/CloneNotSupportedException lang/InterruptedException io/IOException",
    ),
    (
        "lang/RuntimeException",
        "lang/NullPointerException lang/ArithmeticException lang/ClassCastException lang/ArrayStoreException \
         lang/NegativeArraySizeException lang/IndexOutOfBoundsException lang/IllegalArgumentException \
         lang/IllegalStateException lang/UnsupportedOperationException lang/MatchException \
         util/NoSuchElementException util/EmptyStackException util/ConcurrentModificationException",
    ),
    (
        "lang/IndexOutOfBoundsException",
        "lang/ArrayIndexOutOfBoundsException lang/StringIndexOutOfBoundsException",
    ),
    ("lang/IllegalArgumentException", "lang/NumberFormatException util/IllegalFormatException"),
];

/// The letter of each primitive type, and the class of its boxes.
pub(super) const BOXES: [(u8, &str); 8] = [
    (b'Z', "java/lang/Boolean"),
    (b'B', "java/lang/Byte"),
    (b'C', "java/lang/Character"),
    (b'S', "java/lang/Short"),
    (b'I', "java/lang/Integer"),
    (b'J', "java/lang/Long"),
    (b'F', "java/lang/Float"),
    (b'D', "java/lang/Double"),
];

pub(super) fn parent(name: &str) -> Option<String> {
    let name = name.strip_prefix("java/")?;
    let found =
        CHILDREN.iter().find(|(_, children)| children.split(' ').any(|child| child == name));
    found.map(|(parent, _)| format!("java/{parent}"))
}

/// Whether no object has just this class.
pub(super) fn is_abstract(name: &str) -> bool {
    let name = name.strip_prefix("java/").unwrap_or_default();
    matches!(
        name,
        "lang/Enum" | "lang/Record" | "lang/Number" | "lang/Math" | "lang/System" | "util/Objects"
    )
}
