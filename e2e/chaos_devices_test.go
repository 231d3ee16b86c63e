//go:build e2e

package e2e

import (
	"context"
	"encoding/json"
	"net"
	"slices"
	"sync"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"

	"github.com/dakik-dev/dakik/e2e/history"
	automationv1 "github.com/dakik-dev/dakik/gen/dakik/automation/v1"
	"github.com/dakik-dev/dakik/internal/list"
	"github.com/dakik-dev/dakik/internal/sleep"
)

// Every gateway and broker gets every command, so each kind of device listens only for its own.
var (
	gatewayDevices   = []string{"gateway-1", "gateway-2", "gateway-3", "gateway-4", "gateway-5"}
	mqttDevices      = []string{"mqtt-1", "mqtt-2", "mqtt-3", "mqtt-4", "mqtt-5"}
	unlimitedDevices = slices.Concat(gatewayDevices, mqttDevices)
	allDevices       = slices.Concat(unlimitedDevices, limitedPumps)
	// remoteDevices are on a poor link: they are away at times, and the starts of the unlimited ones have a long ack_timeout.
	remoteDevices = []string{"gateway-4", "gateway-5", "mqtt-4", "mqtt-5", "pump-2", "pump-7"}
)

// reporter sends results. It returns the call, if any, that acknowledged them.
type reporter func([]*automationv1.Result) (history.Call, bool)

// obey is a device. It acts at once, and answers later.
func (w *world) obey(ctx context.Context, busy *sync.WaitGroup, command order, send reporter) {
	remote := slices.Contains(remoteDevices, command.Device)

	if remote && w.away.applies() {
		return
	}

	if remote && command.Type == "PUMP_START" && w.delayed.applies() {
		busy.Go(func() {
			if sleep.For(ctx, time.Until(command.ExpiresAt)-500*ms) {
				w.arrive(command)
			}
		})

		return
	}

	if answer, expired := w.arrive(command); !expired {
		busy.Go(func() { w.answer(ctx, []history.Answer{answer}, send) })
	}
}

// arrive returns the answer that the device then owes.
func (w *world) arrive(command order) (answer history.Answer, expired bool) {
	answer = history.Answer{Attempt: command.Attempt, Device: command.Device, Outcome: automationv1.AttemptOutcome_ATTEMPT_OUTCOME_FAILED}

	w.record(func(h *history.History) {
		command.At = time.Now()
		h.Commands = append(h.Commands, command.Command)

		if expired = command.At.After(command.ExpiresAt); !expired && w.controllers[command.Device].carryOut(h, command) {
			answer.Outcome = automationv1.AttemptOutcome_ATTEMPT_OUTCOME_SUCCEEDED
		}
	})

	return answer, expired
}

func (w *world) answer(ctx context.Context, answers []history.Answer, send reporter) {
	results := list.Map(answers, func(answer history.Answer) *automationv1.Result {
		result := &automationv1.Result{RunId: answer.RunID, Attempt: answer.Number}
		if answer.Outcome == automationv1.AttemptOutcome_ATTEMPT_OUTCOME_FAILED {
			result.Error = &automationv1.CommandError{Code: "LOW_PRESSURE"}
		}

		return result
	})

	w.deviceResponder.answer(ctx, func() {
		began := time.Now()
		report, acknowledged := send(results)

		w.record(func(h *history.History) {
			for _, answer := range answers {
				answer.At, answer.Report, answer.Acknowledged = began, report, acknowledged
				h.Answers = append(h.Answers, answer)
			}
		})
	})
}

func (w *world) serveGateway(ctx context.Context) {
	var busy sync.WaitGroup
	defer busy.Wait()

	receive(ctx, w.caller, w.Gateway.ReceiveCommands, func() *automationv1.ReceiveCommandsRequest {
		return &automationv1.ReceiveCommandsRequest{DeviceIds: slices.Concat(gatewayDevices, gatewayPumps)}
	}, func(message *automationv1.ReceiveCommandsResponse) {
		for _, command := range message.GetCommands() {
			w.obey(ctx, &busy, orderOf(command), w.reportTo(ctx))
		}
	})
}

func (w *world) reportTo(ctx context.Context) reporter {
	return func(results []*automationv1.Result) (history.Call, bool) {
		taken, last := timedCall(ctx, w.caller, w.Gateway.ReportResults, &automationv1.ReportResultsRequest{Results: results})

		return last, taken != nil
	}
}

func orderOf(command *automationv1.Command) order {
	payload := command.GetCommandPayload().GetFields()

	return order{
		Command: history.Command{
			Attempt: history.Attempt{RunID: command.GetRunId(), Number: command.GetAttempt()},
			JobID:   command.GetJobId(), Device: command.GetDeviceId(), Type: command.GetCommandType(),
			Due: command.GetScheduledAt().AsTime(), ExpiresAt: command.GetExpiresAt().AsTime(),
			Duration: time.Duration(payload["duration_sec"].GetNumberValue()) * time.Second,
		},
		key: command.GetIdempotencyKey(), valve: int(payload["valve"].GetNumberValue()),
	}
}

// serveMQTT keeps a session, so what was published while it was away comes late. A result whose connection has
// broken is lost.
func (w *world) serveMQTT(ctx context.Context) {
	var busy sync.WaitGroup
	defer busy.Wait()

	subscription := &paho.Subscribe{Subscriptions: list.Map(slices.Concat(mqttDevices, mqttPumps, mqttFleetDevices), func(id string) paho.SubscribeOptions {
		return paho.SubscribeOptions{Topic: "cinga/automation/command/requested/" + id, QoS: 1}
	})}

	retryUntil(ctx, func() bool {
		socket, err := new(net.Dialer).DialContext(ctx, "tcp", w.broker.address)
		if err != nil {
			return false
		}
		defer socket.Close()
		defer context.AfterFunc(ctx, func() { socket.Close() })()

		session := paho.NewClient(paho.ClientConfig{Conn: packets.NewThreadSafeConn(socket)})
		session.AddOnPublishReceived(func(received paho.PublishReceived) (bool, error) {
			w.obeyEnvelope(ctx, &busy, session, received.Packet.Payload)

			return true, nil
		})

		login := &paho.Connect{ClientID: "devices", Properties: &paho.ConnectProperties{SessionExpiryInterval: new(uint32(3600))}}
		if _, err := session.Connect(ctx, login); err != nil {
			return false
		}

		if _, err := session.Subscribe(ctx, subscription); err != nil {
			socket.Close()
		}

		<-session.Done()

		return false
	})
}

func (w *world) obeyEnvelope(ctx context.Context, busy *sync.WaitGroup, session *paho.Client, body []byte) {
	var envelope struct {
		Context struct {
			DeviceID string `json:"device_id"`
		}
		Data struct {
			RunID     int64     `json:"run_id"`
			JobID     int64     `json:"job_id"`
			Due       time.Time `json:"scheduled_at"`
			Attempt   int32     `json:"attempt"`
			ExpiresAt time.Time `json:"expires_at"`
			Key       string    `json:"idempotency_key"`
			Type      string    `json:"command_type"`
			Payload   struct {
				Valve   int
				Seconds int `json:"duration_sec"`
			} `json:"command_payload"`
		}
	}

	if err := json.Unmarshal(body, &envelope); err != nil {
		w.t.Errorf("a device cannot read %s: %v", body, err)

		return
	}

	device, data := envelope.Context.DeviceID, envelope.Data
	command := order{
		Command: history.Command{
			Attempt: history.Attempt{RunID: data.RunID, Number: data.Attempt}, JobID: data.JobID, Device: device, Type: data.Type,
			Due: data.Due, ExpiresAt: data.ExpiresAt, Duration: time.Duration(data.Payload.Seconds) * time.Second,
		},
		key: data.Key, valve: data.Payload.Valve,
	}

	w.obey(ctx, busy, command, func(results []*automationv1.Result) (history.Call, bool) {
		result, reply := results[0], &paho.Publish{QoS: 1, Topic: "cinga/device/command/acked/" + device}
		if result.GetError() != nil {
			reply.Topic = "cinga/device/command/failed/" + device
		}

		reply.Payload, _ = json.Marshal(result)
		_, _ = session.PublishWithOptions(ctx, reply, paho.PublishOptions{Method: paho.PublishMethod_AsyncSend})

		return history.Call{}, false
	})
}
