package notification

import "github.com/dakik-dev/dakik/internal/mail"

// parseEmailField is mail.NormalizeAddress for the email field of a request.
func parseEmailField(text string) (string, error) {
	address, err := mail.NormalizeAddress(text)
	if err != nil {
		return "", mail.AddressError("email", err)
	}

	return address, nil
}
