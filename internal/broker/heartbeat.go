package broker

import (
	"cmp"
	"context"
	"encoding/json"
	"unicode/utf8"

	"github.com/dakik-dev/dakik/internal/api/storable"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/postgres"
)

const maxAddressLength = 128

// StoreHeartbeats records that devices are alive. It only logs a failure, since their next heartbeats make up for it.
func (in *Inbox) StoreHeartbeats(ctx context.Context, deliveries []Delivery) {
	if len(deliveries) == 0 {
		return
	}

	addresses := list.Filter(list.Map(deliveries, Delivery.sender), mayBeAddress)

	known, err := in.service.config.Automation.ReportHeartbeatsFrom(postgres.Unfenced(ctx), addresses)
	if err != nil {
		in.LogHeartbeatFailure(ctx, err)

		return
	}

	in.service.metrics.heartbeats.WithLabelValues("applied", in.link.name).Add(float64(known))
	in.service.metrics.heartbeats.WithLabelValues(effectIgnored, in.link.name).Add(float64(len(deliveries) - known))
}

// LogHeartbeatFailure leaves the broker's status alone, since an installation need not have heartbeats.
func (in *Inbox) LogHeartbeatFailure(ctx context.Context, failure error) {
	if ctx.Err() == nil && in.logLimit.Allow() {
		in.link.logger.Warn("heartbeats are not being recorded", "error", failure)
	}
}

// sender returns the address that a heartbeat comes from. It is found as a result's is, but any body will do.
func (d Delivery) sender() string {
	var body replyBody

	if !d.PinnedToDevice && len(d.Body) <= MaxReplyBytes {
		_ = json.Unmarshal(d.Body, &body)
	}

	return cmp.Or(string(body.Context.DeviceID), string(cmp.Or(body.Data, &body.replyData).DeviceID), d.Address)
}

// mayBeAddress keeps out what the database would refuse, along with the heartbeats beside it.
func mayBeAddress(text string) bool {
	return utf8.ValidString(text) && storable.CheckText(text) == nil && utf8.RuneCountInString(text) <= maxAddressLength
}
