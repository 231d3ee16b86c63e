package server

import (
	"connectrpc.com/connect/v2"
	"connectrpc.com/connect/v2/connecthttp"

	apiv1 "github.com/dakik-dev/dakik/gen/dakik/api/v1"
	"github.com/dakik-dev/dakik/internal/api/apierror"
	"github.com/dakik-dev/dakik/internal/spreadsheet"
)

// Each limit holds both for the request as it is sent, and once it is decompressed.
const (
	maxRequestBytes = 4 << 20
	// maxOpenRequestBytes is for the methods that need no key.
	maxOpenRequestBytes = 64 << 10
	// maxUploadRequestBytes has room for the largest file in JSON's base64, and for the fields around it.
	maxUploadRequestBytes = spreadsheet.MaxBytes*4/3 + 1<<20
)

func requestLimits(spec connect.Spec) []connecthttp.Option {
	limit := maxRequestBytes

	switch {
	case takesUpload(spec):
		limit = maxUploadRequestBytes
	case ruleOf(spec).GetAnyone():
		limit = maxOpenRequestBytes
	}

	return []connecthttp.Option{connecthttp.WithReadMaxBytes(limit)}
}

func refuseAsTooLarge(spec connect.Spec) error {
	const reason = apiv1.ErrorReason_ERROR_REASON_REQUEST_TOO_LARGE

	switch {
	case takesUpload(spec):
		return apierror.New(reason, "the file is larger than %d MiB", spreadsheet.MaxBytes>>20)
	case ruleOf(spec).GetAnyone():
		return apierror.New(reason, "the request is larger than %d KiB", maxOpenRequestBytes>>10)
	default:
		return apierror.New(reason, "the request is larger than %d MiB", maxRequestBytes>>20)
	}
}
