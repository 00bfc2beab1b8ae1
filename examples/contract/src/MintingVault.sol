// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.20;

/// FAULTY: a transfer reads both balances before it writes either, so a transfer to oneself makes money.
contract MintingVault {
    mapping(address => uint256) public balanceOf;

    function deposit() external payable {
        require(msg.value > 0);
        balanceOf[msg.sender] += msg.value;
    }

    function withdraw() external {
        uint256 owed = balanceOf[msg.sender];
        require(owed > 0);
        balanceOf[msg.sender] = 0;
        (bool paid,) = msg.sender.call{value: owed}("");
        require(paid);
    }

    function transfer(address to, uint256 amount) external {
        (uint256 sender, uint256 recipient) = (balanceOf[msg.sender], balanceOf[to]);
        require(sender >= amount);
        balanceOf[msg.sender] = sender - amount;
        balanceOf[to] = recipient + amount;
    }
}
