package auth

import (
	"crypto/rand"
	"crypto/sha256"
)

// NewSecret returns a secret with 130 random bits, and a prefix by which scanners can find a leaked one.
func NewSecret() string {
	return "dakik_" + rand.Text()
}

// hash needs no salt or stretching, since a secret is too random to guess.
func hash(secret string) []byte {
	sum := sha256.Sum256([]byte(secret))

	return sum[:]
}
