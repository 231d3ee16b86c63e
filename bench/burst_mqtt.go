package main

import (
	"context"
	"fmt"
	"time"

	"github.com/eclipse/paho.golang/packets"
	"github.com/eclipse/paho.golang/paho"

	"github.com/dakik-dev/dakik/internal/sleep"
)

const (
	mqttCommands = "cinga/automation/command/requested/+"

	// mqttSilence is how long nothing must have come before a published command counts as lost.
	mqttSilence = 2 * time.Second
)

// mqttOutcome is a burst of which the broker may have dropped some commands.
type mqttOutcome struct {
	burstOutcome

	lost float64
}

// mqttMessage is a command that has yet to be read.
type mqttMessage struct {
	body []byte
	at   time.Time
}

// mqttBurst gives each run a new database and a new broker. One subscriber takes every command, and answers none.
func mqttBurst(ctx context.Context, r *rig) error {
	devices := r.size(burstSize)

	// The second has what docs/reference/brokers.md advises for a large fleet.
	brokers := []struct {
		name     string
		settings []string
	}{
		{"with its defaults", nil},
		{"tuned", []string{"max_inflight_messages 256", fmt.Sprint("max_queued_messages ", 3*devices), "persistence true"}},
	}

	var contenders []func() (mqttOutcome, error)

	for _, broker := range brokers {
		contenders = append(contenders, retryOnOverrun(r, func() (mqttOutcome, error) { return mosquittoBurst(ctx, r, devices, broker.settings) }))
	}

	outcomes, err := outcomesInTurns[[]mqttOutcome](r.runs, contenders...)
	if err != nil {
		return err
	}

	for index, runs := range outcomes {
		fmt.Printf("\n%d jobs due at one instant, through Mosquitto %s\n", devices, brokers[index].name)

		column(runs, mqttOutcome.firstMilliseconds).print("Milliseconds until the first command arrives", 0, "")
		column(runs, mqttOutcome.commandSeconds).print("Seconds until the last that arrives", 2, "")
		column(runs, func(o mqttOutcome) float64 { return o.lost }).print("Commands that the broker took and dropped", 0, "")
		column(runs, mqttOutcome.peakMegabytes).printUnder("The server's peak memory, MB", 0, memoryMegabytes)
	}

	return nil
}

func mosquittoBurst(ctx context.Context, r *rig, devices int, settings []string) (outcome mqttOutcome, err error) {
	broker, err := r.startMosquitto(ctx, settings)
	if err != nil {
		return outcome, err
	}
	defer broker.stop()

	connection, err := broker.dial(ctx)
	if err != nil {
		return outcome, err
	}
	defer connection.Close()

	messages, err := subscribe(ctx, paho.NewClient(paho.ClientConfig{Conn: packets.NewThreadSafeConn(connection)}), devices)
	if err != nil {
		return outcome, err
	}

	f, err := r.startFleet(ctx, devices, "--mqtt-url=mqtt://"+broker.address)
	if err != nil {
		return outcome, err
	}
	defer f.stop()

	outcome.burstOutcome, err = f.burst(ctx, func(ctx context.Context, instant time.Time) (burstOutcome, error) {
		all, err := f.receiveFromMQTT(ctx, messages)
		if err != nil {
			return burstOutcome{}, err
		}

		outcome.lost = float64(devices - len(all.commands))

		return all.asBurst(len(all.commands), instant)
	})
	if err != nil {
		return outcome, err
	}

	return outcome, f.database.verifyRuns(ctx, 0, devices)
}

// subscribe returns the commands, with room for that many.
func subscribe(ctx context.Context, client *paho.Client, count int) (<-chan mqttMessage, error) {
	messages := make(chan mqttMessage, count)

	client.AddOnPublishReceived(func(received paho.PublishReceived) (bool, error) {
		messages <- mqttMessage{body: received.Packet.Payload, at: time.Now()}

		return true, nil
	})

	if _, err := client.Connect(ctx, &paho.Connect{ClientID: "devices", CleanStart: true}); err != nil {
		return nil, err
	}

	_, err := client.Subscribe(ctx, &paho.Subscribe{Subscriptions: []paho.SubscribeOptions{{Topic: mqttCommands, QoS: 1}}})

	return messages, err
}

// awaitMQTT returns once each device's command has come, or the broker has taken them all and fallen silent.
func (f *fleet) awaitMQTT(ctx context.Context, messages <-chan mqttMessage) error {
	ctx, cancel := context.WithTimeout(ctx, runTimeout)
	defer cancel()

	for published := false; len(messages) < f.devices; {
		came := len(messages)

		if !sleep.For(ctx, mqttSilence) {
			return fmt.Errorf("wait for %d of %d commands: %w", f.devices-came, f.devices, ctx.Err())
		}

		if came == 0 || len(messages) > came {
			continue
		}

		if published {
			break
		}

		counts, err := f.metrics(ctx, `dakik_broker_published_total{broker="mqtt"}`)
		if err != nil {
			return err
		}

		published = int(counts[0]) >= f.devices
	}

	return nil
}

// receiveFromMQTT reads the commands once no more will come.
func (f *fleet) receiveFromMQTT(ctx context.Context, messages <-chan mqttMessage) (all arrival, err error) {
	if err := f.awaitMQTT(ctx, messages); err != nil {
		return all, err
	}

	for len(messages) > 0 {
		next := <-messages

		message, err := readEnvelope(next.body)
		if err != nil {
			return all, err
		}

		all.add(arrivedAt(next.at, message.command()))
	}

	return all, nil
}
