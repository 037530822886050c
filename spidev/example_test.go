package spidev_test

import (
	"fmt"
	"log"

	"github.com/hotpath/hotpath/spidev"
)

// Sample channel 0 of an MCP3008 analogue-to-digital converter.
func ExampleDevice_Tx() {
	adc, err := spidev.Open("/dev/spidev0.0", spidev.Config{SpeedHz: 1_000_000})
	if err != nil {
		log.Fatal(err)
	}
	defer adc.Close()

	for range 1000 {
		p := [3]byte{0x01, 0x80, 0x00} // stays on the stack
		if err := adc.Tx(p[:], p[:]); err != nil {
			log.Fatal(err)
		}
		fmt.Println(int(p[1]&3)<<8 | int(p[2]))
	}
}

// Read a flash chip's JEDEC ID: a command and its reply under one chip select.
func ExampleDevice_Transfer() {
	flash, err := spidev.Open("/dev/spidev0.0", spidev.Config{SpeedHz: 10_000_000})
	if err != nil {
		log.Fatal(err)
	}
	defer flash.Close()

	var id [3]byte
	if err := flash.Transfer(spidev.Segment{W: []byte{0x9f}}, spidev.Segment{R: id[:]}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%x\n", id)
}

// Read a register of a sensor that has one data line.
func ExampleOpen_threeWire() {
	sensor, err := spidev.Open("/dev/spidev0.0", spidev.Config{Mode: 3 | spidev.ThreeWire, SpeedHz: 1_000_000})
	if err != nil {
		log.Fatal(err)
	}
	defer sensor.Close()

	var value [1]byte
	if err := sensor.Transfer(spidev.Segment{W: []byte{0x80}}, spidev.Segment{R: value[:]}); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%x\n", value)
}
