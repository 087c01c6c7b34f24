/** A certificate for 127.0.0.1 that signs itself. It is spelt out in DER, since Node makes none and a key is not to be committed. */
import { generateKeyPairSync, sign, X509Certificate } from 'node:crypto';

const hex = (text) => Buffer.from(text, 'hex');

function der(tag, ...parts) {
  const body = Buffer.concat(parts);
  const { length } = body;
  const size = length < 128 ? [length] : length < 256 ? [0x81, length] : [0x82, length >> 8, length & 255];
  return Buffer.concat([Buffer.from([tag, ...size]), body]);
}

const sequence = (...parts) => der(0x30, ...parts);
const VERSION_3 = der(0xa0, der(2, hex('02')));
const ECDSA_SHA256 = sequence(der(6, hex('2a8648ce3d040302')));
const [COMMON_NAME, OTHER_NAMES] = [der(6, hex('550403')), der(6, hex('551d11'))];

export function selfSigned() {
  const { publicKey, privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const name = sequence(der(0x31, sequence(COMMON_NAME, der(12, Buffer.from('Test')))));
  const claims = sequence(
    VERSION_3,
    der(2, hex('01')),
    ECDSA_SHA256,
    name,
    sequence(der(0x17, Buffer.from('200101000000Z')), der(0x18, Buffer.from('20991231235959Z'))),
    name,
    publicKey.export({ type: 'spki', format: 'der' }),
    der(0xa3, sequence(sequence(OTHER_NAMES, der(4, sequence(der(0x87, hex('7f000001'))))))),
  );
  const signed = sequence(claims, ECDSA_SHA256, der(3, hex('00'), sign('sha256', claims, privateKey)));
  return {
    cert: new X509Certificate(signed).toString(),
    key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
  };
}
