// Package privacy has the rules for a person's rights: the hash by which an erased address is remembered, the token of
// an opt-out link, and how an address is found in stored text. It needs no database.
package privacy

import (
	"crypto/hmac"
	"crypto/sha256"
)

// Secret is the installation's random secret. Each purpose derives a key of its own from it.
type Secret []byte

// The purposes. Stored hashes and mailed links depend on their spelling.
const (
	erasurePurpose = "erasure"
	optOutPurpose  = "opt-out"
)

func (s Secret) key(purpose string) []byte {
	return sign(s, purpose)
}

// Hash is all that is remembered of an erased address, which must be normalised.
func (s Secret) Hash(address string) []byte {
	return sign(s.key(erasurePurpose), address)
}

func sign(key []byte, text string) []byte {
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(text))

	return mac.Sum(nil)
}
