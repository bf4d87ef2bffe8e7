"""What happens: runs, the engine that carries them, and the gate that judges them."""
