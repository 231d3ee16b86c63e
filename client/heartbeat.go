package client

import (
	"context"
	"fmt"
	"slices"

	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
)

const maxHeartbeats = 1000

// ReportHeartbeats tells Dakik that the devices have just been heard from, so that they are not listed as silent. It
// takes any number of ids, and returns those that are not registered. A result counts as a heartbeat too.
func (c *Client) ReportHeartbeats(ctx context.Context, deviceIDs ...string) (unknown []string, err error) {
	for some := range slices.Chunk(deviceIDs, maxHeartbeats) {
		response, err := c.Gateway.ReportHeartbeats(ctx, &automationv1.ReportHeartbeatsRequest{DeviceIds: some})
		if err != nil {
			return nil, fmt.Errorf("report heartbeats: %w", err)
		}

		unknown = append(unknown, response.GetUnknownDeviceIds()...)
	}

	return unknown, nil
}
