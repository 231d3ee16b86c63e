package mail

import (
	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
)

var addressCauses = map[error]apiv1.ErrorCause{
	ErrNoAt:      apiv1.ErrorCause_ERROR_CAUSE_ADDRESS_WITHOUT_AT,
	ErrSeveralAt: apiv1.ErrorCause_ERROR_CAUSE_SEVERAL_ADDRESSES,
	ErrNotASCII:  apiv1.ErrorCause_ERROR_CAUSE_MAILBOX_NOT_ASCII,
	ErrDotlessI:  apiv1.ErrorCause_ERROR_CAUSE_DOTLESS_I,
	ErrNoDomain:  apiv1.ErrorCause_ERROR_CAUSE_ADDRESS_WITHOUT_DOMAIN,
}

// AddressError is the refusal of a request's field, for an error of NormalizeAddress.
func AddressError(field string, err error) error {
	return apierror.Field(apiv1.ErrorReason_ERROR_REASON_INVALID_ADDRESS, field, "%v", err).Because(addressCauses[err])
}
