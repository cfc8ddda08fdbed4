package main

var exportStalls []stall
