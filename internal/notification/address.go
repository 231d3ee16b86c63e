package notification

import (
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/mail"
)

var addressCauses = map[error]apiv1.ErrorCause{
	mail.ErrNoAt:      apiv1.ErrorCause_ERROR_CAUSE_ADDRESS_WITHOUT_AT,
	mail.ErrSeveralAt: apiv1.ErrorCause_ERROR_CAUSE_SEVERAL_ADDRESSES,
	mail.ErrNotASCII:  apiv1.ErrorCause_ERROR_CAUSE_MAILBOX_NOT_ASCII,
	mail.ErrDotlessI:  apiv1.ErrorCause_ERROR_CAUSE_DOTLESS_I,
	mail.ErrNoDomain:  apiv1.ErrorCause_ERROR_CAUSE_ADDRESS_WITHOUT_DOMAIN,
}

// parseEmailField is mail.NormalizeAddress for the email field of a request.
func parseEmailField(text string) (string, error) {
	address, err := mail.NormalizeAddress(text)
	if err != nil {
		return "", addressError("email", err)
	}

	return address, nil
}

// addressError takes an error of mail.NormalizeAddress.
func addressError(field string, err error) error {
	return apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_ADDRESS, field, "%v", err).Because(addressCauses[err])
}
