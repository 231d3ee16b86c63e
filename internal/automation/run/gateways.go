package run

import "github.com/dakik-dev/dakik/internal/api/scope"

// Gateway is which devices' commands a stream or a poll gets. The zero value gets all.
type Gateway struct {
	// DeviceIDs are those that it asked for, if it named any.
	DeviceIDs []string
	// Scope is that of its key.
	Scope scope.Scope
}

// Gateways says whether any of some gateways gets a device's commands, without asking each. The zero value has none.
type Gateways struct {
	all, scoped bool
	scopes      index[scope.Scope]
}

// NewGateways indexes gateways.
func NewGateways(gateways []Gateway) (g Gateways) {
	for _, gateway := range gateways {
		if len(gateway.DeviceIDs) == 0 && !gateway.Scope.Limited() {
			return Gateways{all: true}
		}

		g.scoped = g.scoped || gateway.Scope.Limited()
		g.scopes.add(gateway.Scope, gateway.DeviceIDs, gateway.Scope)
	}

	return g
}

// ServeAll reports whether one of them gets every command.
func (g Gateways) ServeAll() bool {
	return g.all
}

// NeedLabels reports whether Serve depends on a device's labels.
func (g Gateways) NeedLabels() bool {
	return g.scoped
}

// Serve reports whether one of them gets the device's commands.
func (g Gateways) Serve(deviceID string, labels map[string]string) bool {
	for limit := range g.scopes.near(deviceID, labels) {
		if limit.Includes(labels) {
			return true
		}
	}

	return g.all
}
