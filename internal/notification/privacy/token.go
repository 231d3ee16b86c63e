package privacy

import (
	"crypto/aes"
	"crypto/cipher"
	"encoding/base32"
)

// SampleToken stands for nobody, in previews and test mails.
const SampleToken = "sample"

// tokenEncoding has no punctuation, which a mail program might leave out of a link that it finds in plain text.
var tokenEncoding = base32.StdEncoding.WithPadding(base32.NoPadding)

// Token returns the token of an address's opt-out link. It is the address under authenticated encryption, so it shows
// no address, cannot be forged, and needs no row that a purge could delete. The empty address gets SampleToken.
func (s Secret) Token(address string) string {
	if address == "" {
		return SampleToken
	}

	return tokenEncoding.EncodeToString(s.tokenCipher().Seal(nil, nil, []byte(address), nil))
}

// Address returns the address for which Token made token, or false if it did not.
func (s Secret) Address(token string) (string, bool) {
	sealed, err := tokenEncoding.DecodeString(token)
	if err != nil {
		return "", false
	}

	address, err := s.tokenCipher().Open(nil, nil, sealed, nil)

	return string(address), err == nil
}

// tokenCipher cannot fail, since a key is always 32 bytes.
func (s Secret) tokenCipher() cipher.AEAD {
	block, _ := aes.NewCipher(s.key(optOutPurpose))
	gcm, _ := cipher.NewGCMWithRandomNonce(block)

	return gcm
}
