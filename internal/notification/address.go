package notification

import (
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/mail"
)

// parseEmailField is mail.NormalizeAddress for the email field of a request.
func parseEmailField(text string) (string, error) {
	address, err := mail.NormalizeAddress(text)
	if err != nil {
		return "", apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_ADDRESS, "email", "%v", err)
	}

	return address, nil
}
