//! The subset of a WebSocket client (RFC 6455) that Firefox's remote agent needs.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{Ipv4Addr, TcpStream};

/// The first byte of a frame that holds a whole text message.
const FINAL_TEXT_FRAME: u8 = 0x81;
const MASKED: u8 = 0x80;
/// A client must mask its payloads, and Firefox rejects a key of zeros.
const MASKING_KEY: [u8; 4] = [1, 2, 3, 4];

pub struct WebSocket(BufReader<TcpStream>);

impl WebSocket {
    pub fn connect(port: u16, path: &str) -> Self {
        let mut stream = TcpStream::connect((Ipv4Addr::LOCALHOST, port)).unwrap();
        stream.set_read_timeout(Some(super::TIMEOUT)).unwrap();
        stream.set_nodelay(true).unwrap();
        let request = format!(
            "GET {path} HTTP/1.1\r\nHost: 127.0.0.1:{port}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n\
             Sec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n"
        );
        stream.write_all(request.as_bytes()).unwrap();
        let mut reader = BufReader::new(stream);
        let response = Vec::from_iter((&mut reader).lines().map(Result::unwrap).take_while(|line| !line.is_empty()));
        assert!(response[0].starts_with("HTTP/1.1 101"), "the handshake failed: {response:?}");
        Self(reader)
    }

    pub fn send_text(&mut self, text: &str) {
        let mut frame = vec![FINAL_TEXT_FRAME];
        match u16::try_from(text.len()).expect("a command is shorter than 64 KiB") {
            length @ ..126 => frame.push(MASKED | length as u8),
            length => frame.extend([MASKED | 126].into_iter().chain(length.to_be_bytes())),
        }
        frame.extend(MASKING_KEY);
        frame.extend(text.bytes().zip(MASKING_KEY.iter().cycle()).map(|(byte, mask)| byte ^ mask));
        self.0.get_mut().write_all(&frame).unwrap();
    }

    pub fn receive_message(&mut self) -> Vec<u8> {
        let [frame_type, short_length] = self.read_array();
        assert_eq!(frame_type, FINAL_TEXT_FRAME, "expected an unfragmented text frame");
        let length = match short_length {
            126 => u16::from_be_bytes(self.read_array()).into(),
            127 => u64::from_be_bytes(self.read_array()) as usize,
            length => length.into(),
        };
        let mut payload = vec![0; length];
        self.0.read_exact(&mut payload).unwrap();
        payload
    }

    fn read_array<const N: usize>(&mut self) -> [u8; N] {
        let mut bytes = [0; N];
        self.0.read_exact(&mut bytes).unwrap();
        bytes
    }
}
