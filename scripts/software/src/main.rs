//! Verifies one level-1 signature many times, from its bytes, and prints each time in nanoseconds.
//!
//! Usage: software COUNT, with the key, the signature and the message on standard input.

use std::hint::black_box;
use std::io::Read;
use std::time::Instant;

use sqisign_verify::{Error, Level1, PublicKey, Signature};

const KEY_BYTES: usize = 83;
const SIGNATURE_BYTES: usize = 200;

fn verify(input: &[u8]) -> Result<(), Error> {
    let (key, rest) = input.split_at(KEY_BYTES);
    let (signature, message) = rest.split_at(SIGNATURE_BYTES);
    let key = PublicKey::<Level1>::from_bytes(key)?;
    let signature = Signature::<Level1>::from_bytes(signature)?;
    key.verify(message, &signature)
}

fn main() {
    let count = std::env::args().nth(1).and_then(|text| text.parse().ok());
    let mut input = Vec::new();
    std::io::stdin().read_to_end(&mut input).expect("cannot read the record");
    for _ in 0..count.expect("usage: software COUNT") {
        let began = Instant::now();
        verify(black_box(&input)).expect("the signature is not valid");
        println!("{}", began.elapsed().as_nanos());
    }
}
